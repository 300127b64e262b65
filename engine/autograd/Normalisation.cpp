#include "autograd/Operations.h"

namespace strata::ops {
namespace {

/// Turns a share's moments into those of the whole batch. It takes two sums, because squares that are measured
/// from the pooled mean lose no digits.
void poolMoments(Tape& tape, Slot mean, Slot variance)
{
    const float weight = tape.share().weight();
    const Slot own = tape.array(mean.size());
    tape.add(&Backend::combine, 1.0F, mean, 0.0F, mean, own);
    tape.add(&Backend::combine, weight, own, 0.0F, own, mean);
    tape.sumOverReplicas(mean);
    tape.add(&Backend::combine, 1.0F, own, -1.0F, mean, own);
    tape.add(&Backend::multiply, own, own, own);
    tape.add(&Backend::combine, weight, variance, weight, own, variance);
    tape.sumOverReplicas(variance);
}

Slot tableOf(Tape& tape, const BatchNorm& norm, Slot mean, Slot variance)
{
    const Slot table = tape.array(NormalisationRows * mean.size());
    tape.add(&Backend::tabulateNormalisation, norm.epsilon, mean, variance, norm.scale.value, norm.shift.value, table);
    return table;
}

/// The table for the batch's own moments, towards which the commit moves the running ones.
Slot batchTable(Tape& tape, const Variable& x, const BatchNorm& norm)
{
    const Slot mean = tape.array(x.channels());
    const Slot variance = tape.array(x.channels());
    tape.add(&Backend::channelMoments, x.value, mean, variance);
    if (tape.options().replicas)
        poolMoments(tape, mean, variance);
    tape.onCommit([=, &tape] {
        tape.add(&Backend::moveTowards, norm.momentum, mean, norm.runningMean);
        tape.add(&Backend::moveTowards, norm.momentum, variance, norm.runningVariance);
    });
    return tableOf(tape, norm, mean, variance);
}

/// The gradient divides these by the rows that it is given, so it gets the share's part of the whole batch's sums.
void poolSums(Tape& tape, Slot sums)
{
    tape.sumOverReplicas(sums);
    tape.add(&Backend::combine, tape.share().weight(), sums, 0.0F, sums, sums);
}

void passBackThroughNorm(Tape& tape, const Variable& x, Rectify rectify, Slot table, Slot sums, Slot dy)
{
    const Slot dx = tape.inPlaceOf(dy);
    // What a shortcut has passed back already can be added in the same pass.
    if (const Slot earlier = tape.gradientSoFar(x);
        earlier && !earlier.sharesArrayWith(dy) && tape.mayFuse("add-into-norm"))
        tape.add(&Backend::fusedNormalisationGradient, rectify, table, sums, x.value, dy, tape.takeGradient(x), dx);
    else
        tape.add(&Backend::normalisationGradient, rectify, table, sums, x.value, dy, dx);
    tape.passBack(x, dx);
}

} // namespace

Slot runningTable(Tape& tape, const BatchNorm& norm)
{
    return tableOf(tape, norm, norm.runningMean, norm.runningVariance);
}

Variable deferredBatchNorm(Tape& tape, const Variable& x, const BatchNorm& norm, Rectify rectify)
{
    // One value for each channel has no variance to learn from.
    const bool learns = norm.batchStatistics && tape.share().total * x.grid().positions > 1;
    const Slot table = learns ? batchTable(tape, x, norm) : runningTable(tape, norm);

    Variable y = tape.result({x, norm.scale, norm.shift}, {}, x.shape, [=, &tape](Slot dy) {
        const Slot sums = tape.array(2 * x.channels());
        if (learns || norm.shift.needsGradient() || norm.scale.needsGradient())
            tape.add(&Backend::normalisationSums, rectify, table, x.value, dy, sums);
        for (const int row : {0, 1}) {
            if (const Slot sum = tape.accumulatorOf(row == 0 ? norm.shift : norm.scale))
                tape.add(&Backend::combine, 1.0F, sum, 1.0F, sums.part(row, 2), sum);
        }
        if (!x.needsGradient())
            return;
        if (learns && tape.options().replicas)
            poolSums(tape, sums);
        passBackThroughNorm(tape, x, rectify, table, learns ? sums : Slot(), dy);
    });
    y.origin = {.rectify = rectify, .table = table, .input = x.value};
    return y;
}

Variable batchNorm(Tape& tape, const Variable& x, const BatchNorm& norm, Rectify rectify)
{
    Variable y = deferredBatchNorm(tape, x, norm, rectify);
    y.value = tape.recomputed(y);
    // The input is kept anyway, so recomputing the output halves what a normalised network keeps.
    if (!tape.options().gradients || !tape.mayFuse("remake-norm"))
        y.origin.reset();
    return y;
}

Variable groupNorm(Tape& tape, const Variable& x, Grouping grouping, const Variable& scale, const Variable& shift)
{
    const Slot moments = tape.array(x.size() / grouping.grid.sampleSize() * grouping.groups * 2);
    const Slot y = tape.inPlaceOf(x.value);
    tape.add(&Backend::groupNorm, grouping, scale.value, shift.value, x.value, y, moments);

    return tape.result({x, scale, shift}, y, x.shape, [=, &tape](Slot dy) {
        const Slot dx = tape.inPlaceOf(dy);
        tape.add(&Backend::groupNormGradient, grouping, scale.value, moments, x.value, dy, dx,
                 tape.accumulatorOf(scale), tape.accumulatorOf(shift));
        tape.passBack(x, dx);
    });
}

} // namespace strata::ops
