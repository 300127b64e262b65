#include "cpu/CpuBackend.h"
#include "cpu/products/Convolver.h"
#include "cpu/products/Gemm.h"

// Which kernel takes a convolution or a product. The choice goes by shape, precision and threads, never by timing.
namespace strata::cpu {
namespace {

/// Such a convolution has a row for each cell.
bool isPlainProduct(const Convolution& shape)
{
    return shape.groups == 1 && isPointwise(shape.window);
}

/// Pairs of channels must not straddle groups, and a single channel has nothing to be paired with.
Factors factorsOfDirectSum(const Convolution& shape, Direction direction, Factors best)
{
    const int channels = (direction == Direction::Forward ? shape.inputChannels : shape.outputChannels) / shape.groups;
    return channels == 1 || (shape.groups > 1 && channels % 2 != 0) ? Factors::Fp32 : best;
}

void runPass(const Convolution& shape, ConvolutionPass pass)
{
    const Factors best = pass.factors;
    const Factors ofDirectSum = factorsOfDirectSum(shape, pass.direction, best);
    pass.factors = Factors::Fp32;
    if (isPlainProduct(shape)) {
        const MatrixProduct sizes{.rows = product(pass.is.input),
                                  .columns = pass.targetChannels(),
                                  .depth = pass.sourceChannels(),
                                  .transposeRight = pass.isForward()};
        Gemm{sizes, pass.from, {pass.weight, shape.inputChannels}, pass.to, ofDirectSum}.run(&pass.store);
    } else if (depthwise::suits(shape)) {
        depthwise::convolve(pass);
    } else if (winograd::suits(shape, ofDirectSum)) {
        // The transforms magnify what rounding loses. A gradient is far noisier than that anyway, but an output is not.
        if (!pass.isForward() && winograd::mayRound(shape))
            pass.factors = best;
        winograd::convolve(pass);
    } else {
        pass.factors = ofDirectSum;
        direct::convolve(pass);
    }
}

} // namespace

Factors CpuBackend::factorsFor(Index depth) const
{
    // In a short sum, rounding takes longer than it saves.
    return m_precision == Precision::Mixed && depth >= 16 ? Factors::Bf16Pairs : Factors::Fp32;
}

void CpuBackend::multiplyMatrices(MatrixProduct product, View left, View right, View result)
{
    fusedProduct(product, left, right, {.values = result, .addend = product.accumulate ? result : View()});
}

Gemm CpuBackend::gemmFor(MatrixProduct product, View left, View right, const FusedOutput& result) const
{
    return {.sizes = product,
            .left = {left, product.transposeLeft ? product.rows : product.depth},
            .right = {right, product.transposeRight ? product.depth : product.columns},
            .result = {result, product.columns},
            .factors = factorsFor(product.depth)};
}

void CpuBackend::fusedProduct(MatrixProduct product, View left, View right, const FusedOutput& result)
{
    gemmFor(product, left, right, result).run(&m_packed);
}

void CpuBackend::fusedProductGradient(MatrixProduct product, View dy, View x, View dWeight, View dBias)
{
    Gemm gemm = gemmFor(product, dy, x, {.values = dWeight, .addend = dWeight});
    gemm.leftSums = at(dBias);
    gemm.run(&m_packed);
}

void CpuBackend::multiplyBatches(int count, MatrixProduct product, View left, View right, View result)
{
    const Index work = product.rows * product.columns * product.depth / multiplicationsPerValue + 1;
    if (count < Pieces(count * work, 1).threads()) {
        Backend::multiplyBatches(count, product, left, right, result);
        return;
    }
    forEachItem(count, work, [&](Index index) {
        const auto own = [=](View all) { return all.slice(all.size / count * index, all.size / count); };
        const FusedOutput writing{.values = own(result), .addend = product.accumulate ? own(result) : View()};
        gemmFor(product, own(left), own(right), writing).run(nullptr);
    });
}

void CpuBackend::convolve(const Convolution& shape, View x, View weight, View bias, View y)
{
    fusedConvolve(shape, {x}, weight, {y, bias});
}

void CpuBackend::convolutionGradient(const Convolution& shape, View weight, View dy, View dx)
{
    fusedConvolutionGradient(shape, weight, {dy}, {dx});
}

void CpuBackend::convolutionWeightGradient(const Convolution& shape, View x, View dy, View dWeight)
{
    fusedWeightGradient(shape, {x}, {dy}, dWeight, {});
}

void CpuBackend::fusedConvolve(const Convolution& shape, const FusedInput& x, View weight, const FusedOutput& y)
{
    const Geometry is(shape);
    runPass(shape, {is,
                    Direction::Forward,
                    {x, shape.inputChannels},
                    at(weight),
                    {y, shape.outputChannels},
                    factorsFor(is.taps * is.inputChannels),
                    m_packed});
}

void CpuBackend::fusedConvolutionGradient(const Convolution& shape, View weight, const FusedInput& dy,
                                          const FusedOutput& dx)
{
    const Geometry is(shape);
    runPass(shape, {is,
                    Direction::Backward,
                    {dy, shape.outputChannels},
                    at(weight),
                    {dx, shape.inputChannels},
                    factorsFor(is.taps * is.outputChannels),
                    m_packed});
}

void CpuBackend::fusedWeightGradient(const Convolution& shape, const FusedInput& x, const FusedInput& dy, View dWeight,
                                     View dBias)
{
    WeightGradientPass pass{
        Geometry(shape), {x, shape.inputChannels}, {dy, shape.outputChannels}, at(dWeight), at(dBias), Factors::Fp32};
    const Index cells = product(pass.is.output);
    // Windows are paired with those of another sample. Few weights do not make up for the pairing.
    const Factors best =
        shape.samples > 1 && pass.is.taps * pass.is.inputChannels >= 16 ? factorsFor(cells) : Factors::Fp32;
    if (isPlainProduct(shape)) {
        const MatrixProduct sizes{shape.outputChannels, shape.inputChannels, cells, true};
        const Writer sums({.values = dWeight, .addend = dWeight}, shape.inputChannels);
        Gemm{sizes, pass.dy, pass.x, sums, factorsFor(cells), pass.dBias}.run(&m_packed);
    } else if (depthwise::suits(shape)) {
        depthwise::addWeightGradient(pass);
    } else if (winograd::suits(shape, best)) {
        if (winograd::mayRound(shape))
            pass.factors = best;
        winograd::addWeightGradient(pass);
    } else {
        pass.factors = best;
        direct::addWeightGradient(pass);
    }
}

void CpuBackend::holdConstant(View weights)
{
    m_packed.hold(weights);
}

} // namespace strata::cpu
