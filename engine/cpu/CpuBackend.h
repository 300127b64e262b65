#pragma once

#include "compute/Backend.h"
#include "cpu/HostBuffer.h"
#include "cpu/KernelChoice.h"
#include "cpu/OneDnn.h"

#include <optional>

namespace strata::cpu {

/// Its operations are defined by family, in the files beside this one.
class CpuBackend final : public Backend {
public:
    CpuBackend(const BackendOptions& options, std::string description);

    std::string description() const override;
    std::string kernels() const override { return m_choice.name; }
    Precision precision() const override { return m_choice.precision; }
    std::int64_t freeBytes() const override;
    std::unique_ptr<Buffer> allocate(std::int64_t floats) override;
    void upload(std::span<const float> from, View to) override;
    void download(View from, std::span<float> to) override;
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
    void fusedConvolve(const Convolution& shape, Rectify rectify, View table, View x, View spare, View weight,
                       View bias, View addend, View y) override;
    void fusedWeightGradient(const Convolution& shape, Rectify rectify, View table, View x, View spare, View dy,
                             View dWeight, View dBias) override;
    void fusedNormalisationGradient(Rectify rectify, View table, View sums, View x, View dy, View addend,
                                    View dx) override;

private:
    bool rounds(const Convolution& shape) const;
    bool isPointwise(const Convolution& shape) const;
    Convolver& convolverFor(const Convolution& shape);

    std::string m_description;
    /// Before anything of oneDNN's, which it limits.
    KernelChoice m_choice;
    OneDnn m_fp32{Precision::Fp32};
    std::optional<OneDnn> m_bf16;
};

} // namespace strata::cpu
