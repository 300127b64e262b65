#include "cpu/Arrays.h"
#include "cpu/CpuBackend.h"
#include "cpu/products/Gemm.h"

// Samples do not depend on each other, so each thread takes its own through all the steps without waiting.
namespace strata::cpu {
namespace {

// Names for scratch memory.
struct Held;
struct Factor;
struct Product;

/// The parts of one sample's row, each with a value for every unit.
struct Parts {
    float* values;
    Index units;

    Floats operator[](Index part) const { return {values + part * units, units}; }
    explicit operator bool() const { return values != nullptr; }
};

/// One sample's row of an array, which may be empty.
Parts rowOf(View array, Index sample, Index units, Index parts = 1)
{
    return {array ? at(array) + sample * parts * units : nullptr, units};
}

void lstmCell(Parts gates, Parts before, Floats cell, Floats y)
{
    Floats input = gates[0], forget = gates[1], candidate = gates[2], output = gates[3];
    input = sigmoid(input);
    forget = sigmoid(forget);
    candidate = candidate.tanh();
    output = sigmoid(output);
    cell = input * candidate;
    if (before)
        cell += forget * before[0];
    y = output * cell.tanh();
}

void lstmCellGradient(Parts gates, Parts before, const Floats& cell, const Floats& dy, Floats dCell)
{
    Floats input = gates[0], forget = gates[1], candidate = gates[2], output = gates[3];
    Floats held(scratch<Held, float>(gates.units).data(), gates.units);

    held = cell.tanh();
    dCell += dy * output * (1 - held.square());
    output = dy * held * output * (1 - output);

    held = dCell * input;
    input = held * candidate * (1 - input);
    candidate = held * (1 - candidate.square());

    dCell *= forget;
    if (before)
        forget = dCell * before[0] * (1 - forget);
    else
        forget.setZero();
}

void gruCell(Parts gates, Parts fromState, Parts before, Floats y)
{
    Floats reset = gates[0], update = gates[1], candidate = gates[2];
    reset = sigmoid(reset + fromState[0]);
    update = sigmoid(update + fromState[1]);
    candidate = (candidate + reset * fromState[2]).tanh();
    y = candidate * (1 - update);
    if (before)
        y += update * before[0];
}

void gruCellGradient(Parts gates, Parts fromState, Parts before, const Floats& dy, Parts dBefore)
{
    Floats reset = gates[0], update = gates[1], candidate = gates[2];
    fromState[1] = -candidate;
    if (before) {
        fromState[1] += before[0];
        dBefore[0] += dy * update;
    }
    candidate = dy * (1 - update) * (1 - candidate.square());
    update = fromState[1] = dy * fromState[1] * update * (1 - update);
    fromState[0] = candidate * fromState[2] * reset * (1 - reset);
    fromState[2] = candidate * reset;
    reset = fromState[0];
}

/// Adds the product of some rows with the packed recurrent weights to the result.
struct StepProduct {
    RightFactor weights;
    const float* packed;

    void operator()(View left, View result) const
    {
        const Range samples{0, left.size / weights.depth};
        const Index words = wordsFor(weights.depth, weights.factors);
        const Rows rows{scratch<Factor, float>(samples.count * spaced(words)).data(), spaced(words)};
        Reader(left, weights.depth).copy(samples, {0, weights.depth}, alongChannels(weights.factors), rows);
        const Rows sums{scratch<Product, float>(samples.count * spaced(weights.columns)).data(),
                        spaced(weights.columns)};
        const SmallProduct product{.rows = samples.count,
                                   .columns = weights.columns,
                                   .depth = words,
                                   .leftRowStep = rows.step,
                                   .resultRowStep = sums.step,
                                   .factors = weights.factors};
        product(rows.values, packed, sums.values);
        for (Index row = 0; row < samples.count; ++row)
            rowOf(result, row, weights.columns)[0] += Floats(sums[row], weights.columns);
    }
};

/// With large weights and few samples, it is better that the threads share each step's product.
bool isSharedByProduct(const Recurrence& shape)
{
    const Index weights = Index{shape.gates()} * shape.units * shape.units;
    const Index threads = Pieces(weights, 1).threads();
    return weights > 1 << 20 && threads > 1 && shape.samples < 4 * threads;
}

/// Calls `work(samples)` once on each thread that it is worth, with enough samples to keep the multipliers busy.
template <typename Work>
void forEachShareOfSamples(const Recurrence& shape, Work work)
{
    const Index shares = Pieces(ceilDivide(shape.samples, 2), Index{shape.steps} * shape.units * shape.units).threads();
    forEachShare(shares, [&](Index share) {
        const Index first = shape.samples * share / shares;
        work(Range{first, shape.samples * (share + 1) / shares - first});
    });
}

} // namespace

void CpuBackend::lstmStep(int units, View gates, View cellBefore, View cell, View y)
{
    forEachItem(cell.size / units, 8 * units, [=](Index n) {
        lstmCell(rowOf(gates, n, units, 4), rowOf(cellBefore, n, units), rowOf(cell, n, units)[0],
                 rowOf(y, n, units)[0]);
    });
}

void CpuBackend::lstmStepGradient(int units, View gates, View cellBefore, View cell, View dy, View dCell)
{
    forEachItem(cell.size / units, 8 * units, [=](Index n) {
        lstmCellGradient(rowOf(gates, n, units, 4), rowOf(cellBefore, n, units), rowOf(cell, n, units)[0],
                         rowOf(dy, n, units)[0], rowOf(dCell, n, units)[0]);
    });
}

void CpuBackend::gruStep(int units, View gates, View fromState, View before, View y)
{
    forEachItem(y.size / units, 6 * units, [=](Index n) {
        gruCell(rowOf(gates, n, units, 3), rowOf(fromState, n, units, 3), rowOf(before, n, units),
                rowOf(y, n, units)[0]);
    });
}

void CpuBackend::gruStepGradient(int units, View gates, View fromState, View before, View dy, View dBefore)
{
    forEachItem(dy.size / units, 6 * units, [=](Index n) {
        gruCellGradient(rowOf(gates, n, units, 3), rowOf(fromState, n, units, 3), rowOf(before, n, units),
                        rowOf(dy, n, units)[0], rowOf(dBefore, n, units));
    });
}

void CpuBackend::recur(const Recurrence& shape, View weight, View gates, View kept, View y)
{
    if (isSharedByProduct(shape)) {
        Backend::recur(shape, weight, gates, kept, y);
        return;
    }
    const RightFactor weights{
        {weight, shape.units}, true, shape.units, shape.gates() * shape.units, factorsFor(shape.units)};
    const StepProduct addProduct{weights, weights.packed(m_packed)};
    forEachShareOfSamples(
        shape, [&](Range samples) { takeSteps(shape, samples.first, samples.count, gates, kept, y, addProduct); });
}

void CpuBackend::recurrenceGradient(const Recurrence& shape, View weight, View gates, View kept, View y, View dy,
                                    View dCell)
{
    if (isSharedByProduct(shape)) {
        Backend::recurrenceGradient(shape, weight, gates, kept, y, dy, dCell);
        return;
    }
    const RightFactor weights{
        {weight, shape.units}, false, shape.gates() * shape.units, shape.units, factorsFor(shape.units)};
    const StepProduct addProduct{weights, weights.packed(m_packed)};
    forEachShareOfSamples(shape, [&](Range samples) {
        takeStepsBack(shape, samples.first, samples.count, gates, kept, y, dy, dCell, addProduct);
    });
}

} // namespace strata::cpu
