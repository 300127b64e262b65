#include "network/Layers.h"

namespace strata::layers {
namespace {

/// Turns a share's moments into those of the whole batch. Two sums rather than one, because squares that are measured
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

/// The table for the batch's own moments, towards which the commit moves the running ones.
Slot learnedTable(Tape& tape, const PlannedLayer& layer, Slot x)
{
    const Slot mean = tape.array(layer.input.back());
    const Slot variance = tape.array(layer.input.back());
    tape.add(&Backend::channelMoments, x, mean, variance);
    if (tape.recipe().replicas)
        poolMoments(tape, mean, variance);
    tape.onCommit([=, &tape, &layer] {
        const Pull pull{static_cast<float>(1 - layer.settings.number("decay"))};
        tape.add(&Backend::moveTowards, pull, mean, tape.tensor(layer, "running_mean"));
        tape.add(&Backend::moveTowards, pull, variance, tape.tensor(layer, "running_var"));
    });
    return normalisationTable(tape, layer, mean, variance);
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
    // add-into-norm: what a shortcut has passed back already is added in the same pass.
    if (const Slot earlier = tape.gradientSoFar(x);
        earlier && !earlier.sharesArrayWith(dy) && tape.mayRewrite("add-into-norm"))
        tape.add(&Backend::fusedNormalisationGradient, rectify, table, sums, x.value, dy, tape.takeGradient(x), dx);
    else
        tape.add(&Backend::normalisationGradient, rectify, table, sums, x.value, dy, dx);
    tape.passBack(x, dx);
}

} // namespace

Slot normalisationTable(Tape& tape, const PlannedLayer& layer, Slot mean, Slot variance)
{
    const Slot table = tape.array(NormalisationRows * layer.input.back());
    tape.add(&Backend::tabulateNormalisation, layer.settings.number("epsilon"),
             mean ? mean : tape.tensor(layer, "running_mean"), variance ? variance : tape.tensor(layer, "running_var"),
             tape.tensor(layer, "weight"), tape.tensor(layer, "bias"), table);
    return table;
}

Variable deferredNorm(Tape& tape, const PlannedLayer& layer, const Variable& x, Rectify rectify)
{
    const int channels = layer.input.back();
    // One value for each channel has no variance to learn from.
    const bool learns =
        tape.recipe().batchStatistics && !layer.frozen && tape.share().total * gridOf(layer.input).positions > 1;
    const Slot table = learns ? learnedTable(tape, layer, x.value) : normalisationTable(tape, layer);

    Variable y = tape.output(layer, {x}, {}, [=, &tape, &layer](Slot dy) {
        const Slot sums = tape.array(2 * channels);
        const Slot dShift = tape.gradient(layer, "bias");
        const Slot dScale = tape.gradient(layer, "weight");
        if (learns || dShift || dScale)
            tape.add(&Backend::normalisationSums, rectify, table, x.value, dy, sums);
        if (dShift)
            tape.add(&Backend::combine, 1.0F, dShift, 1.0F, sums.part(0, 2), dShift);
        if (dScale)
            tape.add(&Backend::combine, 1.0F, dScale, 1.0F, sums.part(1, 2), dScale);
        if (!x.needsGradient())
            return;
        if (learns && tape.recipe().replicas)
            poolSums(tape, sums);
        passBackThroughNorm(tape, x, rectify, table, learns ? sums : Slot(), dy);
    });
    y.origin = {.rectify = rectify, .table = table, .input = x.value};
    return y;
}

Variable batchNorm(Tape& tape, const PlannedLayer& layer, const Variable& x, Rectify rectify)
{
    Variable y = deferredNorm(tape, layer, x, rectify);
    y.value = tape.remade(y);
    // remake-norm: the input is kept anyway, so making the output again halves what a normalised network keeps.
    if (!tape.recipe().gradients || !tape.mayRewrite("remake-norm"))
        y.origin.reset();
    return y;
}

Variable sampleNorm(Tape& tape, const PlannedLayer& layer, const Variable& x)
{
    // A layer norm is a group norm with one group, to which every position is a sample.
    const bool byGroups = layer.settings.type() == "group_norm";
    const Grouping grouping{.grid = byGroups ? gridOf(layer.input) : Grid{.channels = layer.input.back()},
                            .groups = byGroups ? static_cast<int>(layer.settings.integer("groups")) : 1,
                            .epsilon = static_cast<float>(layer.settings.number("epsilon"))};
    const Slot scale = tape.tensor(layer, "weight");
    const Slot moments = tape.array(x.value.size() / grouping.grid.sampleSize() * grouping.groups * 2);
    const Slot y = tape.inPlaceOf(x.value);
    tape.add(&Backend::groupNorm, grouping, scale, tape.tensor(layer, "bias"), x.value, y, moments);

    return tape.output(layer, {x}, y, [=, &tape, &layer](Slot dy) {
        const Slot dx = tape.inPlaceOf(dy);
        tape.add(&Backend::groupNormGradient, grouping, scale, moments, x.value, dy, dx, tape.gradient(layer, "weight"),
                 tape.gradient(layer, "bias"));
        tape.passBack(x, dx);
    });
}

} // namespace strata::layers
