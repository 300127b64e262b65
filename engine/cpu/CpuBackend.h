#pragma once

#include "compute/Backend.h"
#include "cpu/HostBuffer.h"
#include "cpu/products/PackedWeights.h"

namespace strata::cpu {

enum class Factors : bool;
struct Gemm;

/// Its operations are defined by family, in the files beside and under this one.
class CpuBackend final : public Backend {
public:
    CpuBackend(const BackendOptions& options, std::string description);

    std::string description() const override;
    std::string kernels() const override;
    Precision precision() const override { return m_precision; }
    std::int64_t freeBytes() const override;
    std::unique_ptr<Buffer> allocate(std::int64_t floats) override;
    void upload(std::span<const float> from, View to) override;
    void download(View from, std::span<float> to) override;
    std::span<const float> onHost(View view) override { return {at(view), static_cast<std::size_t>(view.size)}; }
    void fill(float value, View to) override;
    void fillRows(View row, View to) override;
    void copyColumns(int count, Columns source, Columns target, View from, View to) override;
    void swapAxes(AxisSwap swap, View from, View to) override;
    void gather(Gathering gathering, View table, View from, View to) override;
    void combine(float leftFactor, View left, float rightFactor, View right, View result) override;
    void moveTowards(float share, View target, View mean) override;
    void multiply(View left, View right, View result) override;
    void spreadOverPositions(Grid grid, float factor, View perChannel, View x, View result) override;
    void sumOverPositions(Grid grid, float factor, View left, View right, View result) override;
    void addColumnSums(View matrix, View sums) override;
    void addSquares(float factor, View x, View total) override;
    void multiplyMatrices(MatrixProduct product, View left, View right, View result) override;
    void multiplyBatches(int count, MatrixProduct product, View left, View right, View result) override;
    void convolve(const Convolution& shape, View x, View weight, View bias, View y) override;
    void convolutionGradient(const Convolution& shape, View weight, View dy, View dx) override;
    void convolutionWeightGradient(const Convolution& shape, View x, View dy, View dWeight) override;
    void maxPool(const Pooling& shape, View x, View y, View winners) override;
    void maxPoolGradient(const Pooling& shape, View winners, View dy, View dx) override;
    void averagePool(const Pooling& shape, View x, View y) override;
    void averagePoolGradient(const Pooling& shape, View dy, View dx) override;
    void activate(Activation activation, View x, View y) override;
    void activationGradient(Activation activation, View kept, View dy, View dx) override;
    void prelu(View slopes, View x, View y) override;
    void preluGradient(View slopes, View x, View dy, View dx, View dSlopes) override;
    void softmax(int width, View x, View y) override;
    void softmaxGradient(int width, View y, View dy, View dx) override;
    void dropOut(float rate, Noise noise, View x, View y) override;
    void channelMoments(View x, View mean, View variance) override;
    void tabulateNormalisation(float epsilon, View mean, View variance, View scale, View shift, View table) override;
    void normalise(Rectify rectify, View table, View x, View y) override;
    void normalisationSums(Rectify rectify, View table, View x, View dy, View sums) override;
    void normalisationGradient(Rectify rectify, View table, View sums, View x, View dy, View dx) override;
    void groupNorm(Grouping grouping, View scale, View shift, View x, View y, View moments) override;
    void groupNormGradient(Grouping grouping, View scale, View moments, View x, View dy, View dx, View dScale,
                           View dShift) override;
    void lstmStep(int units, View gates, View cellBefore, View cell, View y) override;
    void lstmStepGradient(int units, View gates, View cellBefore, View cell, View dy, View dCell) override;
    void gruStep(int units, View gates, View fromState, View before, View y) override;
    void gruStepGradient(int units, View gates, View fromState, View before, View dy, View dBefore) override;
    void attend(SelfAttention shape, View projected, View y, View softmaxes) override;
    void attentionGradient(SelfAttention shape, View projected, View y, View softmaxes, View dy,
                           View dProjected) override;
    void crossEntropy(float smoothing, View classWeights, View scores, View labels, View results,
                      View gradient) override;
    void pixelLoss(PixelLoss loss, View classWeights, View scores, View labels, View results, View gradient) override;
    void binaryCrossEntropy(float smoothing, View scores, View targets, View results, View gradient) override;
    void meanSquaredError(View scores, View targets, View results, View gradient) override;
    void ctc(Grid grid, View scores, View labels, View results, View gradient) override;
    void update(const Update& update, View gradient, View mean, View square, View weights) override;

    bool needsSpares() const override { return false; }
    bool storesBf16() const override { return m_precision == Precision::Mixed; }
    void holdConstant(View weights) override;
    void fusedProduct(MatrixProduct product, View left, View right, const FusedOutput& result) override;
    void fusedProductGradient(MatrixProduct product, View dy, View x, View dWeight, View dBias) override;
    void fusedConvolve(const Convolution& shape, const FusedInput& x, View weight, const FusedOutput& y) override;
    void fusedConvolutionGradient(const Convolution& shape, View weight, const FusedInput& dy,
                                  const FusedOutput& dx) override;
    void fusedWeightGradient(const Convolution& shape, const FusedInput& x, const FusedInput& dy, View dWeight,
                             View dBias) override;
    void invertedResidual(const Convolution& middle, View x, const FusedStage& expand, const FusedStage& filter,
                          const FusedStage& project) override;
    void fusedNormalise(Rectify rectify, View table, View x, View addend, View y) override;
    void fusedNormalisationGradient(Rectify rectify, View table, View sums, View x, View dy, View addend,
                                    View dx) override;
    void fusedMaxPool(const Pooling& shape, const FusedInput& x, View y, View winners) override;
    void pooledNormalisationSums(const Pooling& shape, const FusedInput& x, View winners, View dy, View sums) override;
    void pooledNormalisationGradient(const Pooling& shape, const FusedInput& x, View winners, View sums, View dy,
                                     View dx) override;
    void layerNorm(float epsilon, View scale, View shift, View x, View y, View moments) override;
    void layerNormGradient(View scale, View moments, View x, View dy, View addend, View dx, View dScale,
                           View dShift) override;
    void recur(const Recurrence& shape, View weight, View gates, View kept, View y) override;
    void recurrenceGradient(const Recurrence& shape, View weight, View gates, View kept, View y, View dy,
                            View dCell) override;

private:
    Factors factorsFor(Index depth) const;
    Gemm gemmFor(MatrixProduct product, View left, View right, const FusedOutput& result) const;

    std::string m_description;
    Precision m_precision;
    PackedWeights m_packed;
};

} // namespace strata::cpu
