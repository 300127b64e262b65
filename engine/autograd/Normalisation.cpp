#include "autograd/Fused.h"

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
    tape.addInAnyPrecision(&Backend::channelMoments, x.value, mean, variance);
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

/// The table of one use of a batch norm, and the way back through it.
class NormPass {
public:
    NormPass(Tape& tape, const Variable& x, const BatchNorm& norm, Rectify rectify)
        : m_tape(&tape),
          m_x(x),
          m_norm(norm),
          // One value for each channel has no variance to learn from.
          m_learns(norm.batchStatistics && tape.share().total * x.grid().positions > 1),
          m_reading{x.value, m_learns ? batchTable(tape, x, norm) : runningTable(tape, norm), rectify}
    {
    }

    const FusedInputOf<Slot>& reading() const { return m_reading; }

    /// Has `addSums` record the sums if they are needed, and adds them to the weights' gradients. Returns those that
    /// the input's gradient takes.
    Slot sum(const std::function<void(Slot)>& addSums) const
    {
        Tape& tape = *m_tape;
        const Slot sums = tape.array(2 * m_x.channels());
        if (m_learns || m_norm.shift.needsGradient() || m_norm.scale.needsGradient())
            addSums(sums);
        for (const int row : {0, 1}) {
            if (const Slot total = tape.accumulatorOf(row == 0 ? m_norm.shift : m_norm.scale))
                tape.add(&Backend::combine, 1.0F, total, 1.0F, sums.part(row, 2), total);
        }
        if (m_learns && m_x.needsGradient() && tape.options().replicas)
            poolSums(tape, sums);
        return m_learns ? sums : Slot();
    }

    void passBack(Slot dy) const
    {
        Tape& tape = *m_tape;
        const Rectify rectify = m_reading.rectify;
        const Slot sums = sum([&](Slot to) {
            tape.addInAnyPrecision(&Backend::normalisationSums, rectify, m_reading.table, m_x.value, dy, to);
        });
        if (!m_x.needsGradient())
            return;
        const Slot dx = tape.inPlaceOf(dy);
        tape.addInAnyPrecision(&Backend::fusedNormalisationGradient, rectify, m_reading.table, sums, m_x.value, dy,
                               tape.takeGradient(m_x, dy), dx);
        tape.passBack(m_x, dx);
    }

private:
    Tape* m_tape;
    Variable m_x;
    BatchNorm m_norm;
    bool m_learns;
    FusedInputOf<Slot> m_reading;
};

} // namespace

Slot runningTable(Tape& tape, const BatchNorm& norm)
{
    return tableOf(tape, norm, norm.runningMean, norm.runningVariance);
}

Variable deferredBatchNorm(Tape& tape, const Variable& x, const BatchNorm& norm, Rectify rectify)
{
    const NormPass pass(tape, x, norm, rectify);
    Variable y = tape.result({x, norm.scale, norm.shift}, {}, x.shape, [pass](Slot dy) { pass.passBack(dy); });
    y.origin = pass.reading();
    return y;
}

Variable batchNormPlus(Tape& tape, const Variable& x, const BatchNorm& norm, const Variable& addend, Rectify rectify)
{
    const NormPass pass(tape, x, norm, Rectify::No);
    const Slot y = x.value.sharesArrayWith(addend.value) ? tape.arrayFor(x.shape) : tape.inPlaceOf(x.value);
    tape.addInAnyPrecision(&Backend::fusedNormalise, rectify, pass.reading().table, x.value, addend.value, y);

    const Epilogue after{.addend = addend,
                         .activation = rectify == Rectify::Yes ? std::optional(Activation()) : std::nullopt};
    return tape.result({x, norm.scale, norm.shift, addend}, y, x.shape,
                       [=, &tape](Slot dy) { pass.passBack(passBackThrough(tape, after, y, dy)); });
}

Variable pooledBatchNorm(Tape& tape, const Variable& x, const BatchNorm& norm, Rectify rectify, const Window& window)
{
    const NormPass pass(tape, x, norm, rectify);
    const auto read = [=, &tape] { return withSpare(tape, pass.reading()); };
    const Pooling sizes{.samples = x.shape.front(), .window = window, .channels = x.channels()};
    const Shape shape = shapeAfter(x, window, x.channels());
    const Slot y = tape.arrayFor(shape);
    const bool hasGradient = x.needsGradient() || norm.scale.needsGradient() || norm.shift.needsGradient();
    const Slot winners = hasGradient ? winnersFor(tape, window, y) : Slot();
    tape.addInAnyPrecision(&Backend::fusedMaxPool, sizes, read(), y, winners);

    return tape.result({x, norm.scale, norm.shift}, y, shape, [=, &tape](Slot dy) {
        const Slot sums = pass.sum([&](Slot to) {
            tape.addInAnyPrecision(&Backend::pooledNormalisationSums, sizes, read(), winners, dy, to);
        });
        if (!x.needsGradient())
            return;
        const Slot dx = tape.inPlaceOf(x.value);
        tape.addInAnyPrecision(&Backend::pooledNormalisationGradient, sizes, read(), winners, sums, dy, dx);
        tape.passBack(x, dx);
    });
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

Variable layerNorm(Tape& tape, const Variable& x, float epsilon, const Variable& scale, const Variable& shift)
{
    const auto normalised = [=, &tape](Slot moments) {
        const Slot to = tape.arrayFor(x.shape);
        tape.addInAnyPrecision(&Backend::layerNorm, epsilon, scale.value, shift.value, x.value, to, moments);
        return to;
    };
    const Slot moments = tape.array(2 * x.size() / x.channels());

    Variable y = tape.result({x, scale, shift}, normalised(moments), x.shape, [=, &tape](Slot dy) {
        const Slot dx = tape.array(x.size());
        tape.addInAnyPrecision(&Backend::layerNormGradient, scale.value, moments, x.value, dy, tape.takeGradient(x), dx,
                               tape.accumulatorOf(scale), tape.accumulatorOf(shift));
        tape.passBack(x, dx);
    });
    if (y.needsGradient())
        tape.offerRemake(y, [=, &tape] { return normalised(tape.array(moments.size())); });
    return y;
}

} // namespace strata::ops
