#pragma once

#include "compute/Backend.h"
#include "gpu/Attention.h"
#include "gpu/Convolver.h"

namespace strata::gpu {

/// Every operation on any GPU, as launches of kernels and calls of its driver's libraries.
class GpuBackend final : public Backend {
public:
    explicit GpuBackend(std::unique_ptr<Driver> driver);

    std::string description() const override { return m_driver->description(); }
    std::string kernels() const override { return m_driver->identity(); }
    Precision precision() const override { return m_driver->precision(); }
    void finish() override { m_driver->finish(); }
    std::string newTicket() override { return m_driver->newTicket(); }
    std::unique_ptr<Collective> join(const std::string& ticket, int rank, int count) override;

    LibraryUse libraryUse() const override { return m_driver->libraryUse(); }
    std::int64_t freeBytes() const override;
    std::int64_t largestBuffer() const override { return m_driver->largestBuffer(); }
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

private:
    struct SizedStage {
        std::unique_ptr<Stage> stage;
        std::int64_t floats = 0;
    };

    View logSumExp(View scores, std::int64_t width);
    void elementLoss(bool isBinary, float smoothing, View scores, View targets, View results, View gradient);

    std::unique_ptr<Driver> m_driver;
    Kernels m_kernels;
    Convolver m_convolver;
    Attender m_attender;
    Scratch m_divisors;
    Scratch m_paths;
    Scratch m_pixelSums;
    /// Taken in turn, so that the host fills one while the others are on their way.
    std::array<SizedStage, 4> m_stages;
    std::size_t m_uploads = 0;
};

} // namespace strata::gpu
