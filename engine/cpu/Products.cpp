#include "cpu/CpuBackend.h"
#include "cpu/Gemm.h"
#include "cpu/Parallel.h"
#include "cpu/Pointwise.h"
#include "cpu/WeightGradient.h"

#include <algorithm>

// Which kernel takes a convolution or a product. The choice goes by shape, precision and threads, never by timing.
namespace strata::cpu {
namespace {

/// With fewer channels than this, rounding the factors to bf16 takes longer than it saves.
constexpr int fewestToRound = 32;

} // namespace

bool CpuBackend::rounds(const Convolution& shape) const
{
    return m_bf16 && std::min(shape.inputChannels, shape.outputChannels) / shape.groups >= fewestToRound &&
           (m_choice.hasMatrixUnits || !winogradFor(shape));
}

bool CpuBackend::isPointwise(const Convolution& shape) const
{
    return !rounds(shape) && pointwise::suits(shape);
}

Convolver& CpuBackend::convolverFor(const Convolution& shape)
{
    if (rounds(shape))
        return *m_bf16;
    for (const auto specialFor : {winogradFor, depthwiseFor}) {
        if (Convolver* special = specialFor(shape))
            return *special;
    }
    return m_fp32;
}

void CpuBackend::multiplyMatrices(MatrixProduct product, View left, View right, View result)
{
    if (m_bf16 && std::min({product.rows, product.columns, product.depth}) >= fewestToRound)
        m_bf16->multiply(product, at(left), at(right), at(result));
    else if (m_choice.oneDnnCutsSums)
        multiplyWhole(product, at(left), at(right), at(result));
    else
        multiplyInBlocks(product, at(left), at(right), at(result));
}

void CpuBackend::multiplyBatches(int count, MatrixProduct product, View left, View right, View result)
{
    const Index work = product.rows * product.columns * product.depth / multiplicationsPerValue + 1;
    if (count < Pieces(count * work, 1).threads()) {
        Backend::multiplyBatches(count, product, left, right, result);
        return;
    }
    forEachItem(count, work, [=](Index index) {
        const auto own = [=](View all) { return at(all) + all.size / count * index; };
        multiplyWhole(product, own(left), own(right), own(result));
    });
}

void CpuBackend::convolve(const Convolution& shape, View x, View weight, View bias, View y)
{
    if (isPointwise(shape))
        pointwise::convolve(shape, {}, at(x), at(weight), at(bias), nullptr, at(y));
    else
        convolverFor(shape).convolve(shape, at(x), at(weight), at(bias), at(y));
}

void CpuBackend::convolutionGradient(const Convolution& shape, View weight, View dy, View dx)
{
    if (isPointwise(shape))
        pointwise::inputGradient(shape, at(weight), at(dy), at(dx));
    else
        convolverFor(shape).inputGradient(shape, at(weight), at(dy), at(dx));
}

void CpuBackend::convolutionWeightGradient(const Convolution& shape, View x, View dy, View dWeight)
{
    if (isPointwise(shape)) {
        pointwise::weightGradient(shape, {}, at(x), at(dy), at(dWeight), nullptr);
        return;
    }
    Convolver& convolver = convolverFor(shape);
    const bool isOneDnn = rounds(shape) || &convolver == &m_fp32;
    if (isOneDnn && !leavesWeightGradientToOneDnn(m_choice, shape, rounds(shape)))
        addWeightGradient(shape, at(x), at(dy), at(dWeight));
    else
        convolver.weightGradient(shape, at(x), at(dy), at(dWeight));
}

void CpuBackend::fusedConvolve(const Convolution& shape, Rectify rectify, View table, View x, View spare, View weight,
                               View bias, View addend, View y)
{
    if (isPointwise(shape))
        pointwise::convolve(shape, {at(table), rectify}, at(x), at(weight), at(bias), at(addend), at(y));
    else
        Backend::fusedConvolve(shape, rectify, table, x, spare, weight, bias, addend, y);
}

void CpuBackend::fusedWeightGradient(const Convolution& shape, Rectify rectify, View table, View x, View spare, View dy,
                                     View dWeight, View dBias)
{
    if (isPointwise(shape))
        pointwise::weightGradient(shape, {at(table), rectify}, at(x), at(dy), at(dWeight), at(dBias));
    else
        Backend::fusedWeightGradient(shape, rectify, table, x, spare, dy, dWeight, dBias);
}

} // namespace strata::cpu
