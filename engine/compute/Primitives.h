#pragma once

#include "compute/BackendOptions.h"
#include "compute/Buffer.h"
#include "compute/Collective.h"
#include "compute/Operations.h"

#include <memory>
#include <span>
#include <string>

namespace strata {

/// What every device must be able to do. Operations take effect in the order they are called, and only download()
/// has to wait for them. The same calls give the same bits, on one device with one number of threads.
///
/// Activations are channels last. Outputs are the last arguments, and one may be the very view of an input of
/// the same size wherever values are treated one by one. Gradients of weights are added to what is there.
class Primitives {
public:
    virtual ~Primitives() = default;

    /// "AMD EPYC, AVX2, 8 threads"
    virtual std::string description() const = 0;
    /// All that decides the last bits, beside the shapes and the threads: the instruction set, library versions.
    virtual std::string kernels() const = 0;
    virtual Precision precision() const = 0;
    /// Waits until every operation so far has taken effect.
    virtual void finish() {}
    virtual LibraryUse libraryUse() const { return {}; }

    // Devices that can sum among themselves. The others go through the host's memory.

    /// Bytes that one replica makes and all give to join(). Empty for a device without such a link.
    virtual std::string newTicket() { return {}; }
    /// Waits for all `count` replicas.
    virtual std::unique_ptr<Collective> join(const std::string& /*ticket*/, int /*rank*/, int /*count*/) { return {}; }

    // Memory

    virtual std::int64_t freeBytes() const = 0;
    /// In floats.
    virtual std::int64_t largestBuffer() const { return INT64_MAX; }
    /// The values are undefined.
    virtual std::unique_ptr<Buffer> allocate(std::int64_t floats) = 0;
    virtual void upload(std::span<const float> from, View to) = 0;
    virtual void download(View from, std::span<float> to) = 0;
    /// Gives the values where they lie if that is the host's memory, and otherwise nothing.
    virtual std::span<const float> onHost(View /*view*/) { return {}; }

    // Moving values

    virtual void fill(float value, View to) = 0;
    virtual void fillRows(View row, View to) = 0;
    virtual void copyColumns(int count, Columns source, Columns target, View from, View to) = 0;
    virtual void swapAxes(AxisSwap swap, View from, View to) = 0;
    /// The gradient of a gathering is the gathering by the transposed table.
    virtual void gather(Gathering gathering, View table, View from, View to) = 0;

    // Arithmetic

    /// leftFactor · left + rightFactor · right
    virtual void combine(float leftFactor, View left, float rightFactor, View right, View result) = 0;
    /// mean += share · (target − mean), which leaves equal values exactly as they are.
    virtual void moveTowards(float share, View target, View mean) = 0;
    virtual void multiply(View left, View right, View result) = 0;
    /// result[n, p, c] = factor · perChannel[n, c] · x[n, p, c], with x optional.
    virtual void spreadOverPositions(Grid grid, float factor, View perChannel, View x, View result) = 0;
    /// result[n, c] = factor · Σₚ left[n, p, c] · right[n, p, c], with right optional.
    virtual void sumOverPositions(Grid grid, float factor, View left, View right, View result) = 0;
    virtual void addColumnSums(View matrix, View sums) = 0;
    /// Adds factor · Σ x² to the one value of `total`.
    virtual void addSquares(float factor, View x, View total) = 0;
    virtual void multiplyMatrices(MatrixProduct product, View left, View right, View result) = 0;
    /// Each view holds `count` matrices, one after the other.
    virtual void multiplyBatches(int count, MatrixProduct product, View left, View right, View result)
    {
        for (int index = 0; index < count; ++index) {
            const auto own = [=](View all) { return all.slice(all.size / count * index, all.size / count); };
            multiplyMatrices(product, own(left), own(right), own(result));
        }
    }

    // Layers. In each, x is the input, y the output, and dx and dy are their gradients.

    /// The bias is optional.
    virtual void convolve(const Convolution& shape, View x, View weight, View bias, View y) = 0;
    virtual void convolutionGradient(const Convolution& shape, View weight, View dy, View dx) = 0;
    virtual void convolutionWeightGradient(const Convolution& shape, View x, View dy, View dWeight) = 0;

    /// `winners`, optional and as large as y, is for maxPoolGradient(). The first of equal values wins.
    virtual void maxPool(const Pooling& shape, View x, View y, View winners) = 0;
    virtual void maxPoolGradient(const Pooling& shape, View winners, View dy, View dx) = 0;
    virtual void averagePool(const Pooling& shape, View x, View y) = 0;
    virtual void averagePoolGradient(const Pooling& shape, View dy, View dx) = 0;

    virtual void activate(Activation activation, View x, View y) = 0;
    /// `kept` is y or x, as Activation::differentiatesOutput() says.
    virtual void activationGradient(Activation activation, View kept, View dy, View dx) = 0;
    virtual void prelu(View slopes, View x, View y) = 0;
    /// dSlopes is optional.
    virtual void preluGradient(View slopes, View x, View dy, View dx, View dSlopes) = 0;
    /// Over each row of `width` values. Both may work in place.
    virtual void softmax(int width, View x, View y) = 0;
    virtual void softmaxGradient(int width, View y, View dy, View dx) = 0;
    /// One noise gives one mask, so this is its own gradient.
    virtual void dropOut(float rate, Noise noise, View x, View y) = 0;

    /// Each channel's mean and population variance.
    virtual void channelMoments(View x, View mean, View variance) = 0;
    /// See NormalisationRow. The scale and the shift are optional.
    virtual void tabulateNormalisation(float epsilon, View mean, View variance, View scale, View shift, View table) = 0;
    virtual void normalise(Rectify rectify, View table, View x, View y) = 0;
    /// Two rows: the gradient of the shift, and that of the scale.
    virtual void normalisationSums(Rectify rectify, View table, View x, View dy, View sums) = 0;
    /// Without `sums`, the mean and variance count as constants.
    virtual void normalisationGradient(Rectify rectify, View table, View sums, View x, View dy, View dx) = 0;

    /// `moments` has two values for each group of each sample, for groupNormGradient().
    virtual void groupNorm(Grouping grouping, View scale, View shift, View x, View y, View moments) = 0;
    /// dScale and dShift are optional, together.
    virtual void groupNormGradient(Grouping grouping, View scale, View moments, View x, View dy, View dx, View dScale,
                                   View dShift) = 0;

    /// One step. `gates` is [samples, 4 · units] and is activated in place. The cell before the first is empty.
    virtual void lstmStep(int units, View gates, View cellBefore, View cell, View y) = 0;
    /// `gates` becomes the gradient of what it held before lstmStep(), and dCell that of the cell before.
    virtual void lstmStepGradient(int units, View gates, View cellBefore, View cell, View dy, View dCell) = 0;
    /// Both products are [samples, 3 · units], and `gates`, that of the input, is activated in place. The state before
    /// the first step is empty.
    virtual void gruStep(int units, View gates, View fromState, View before, View y) = 0;
    /// Both products become their gradients, and what bypasses them is added to dBefore.
    virtual void gruStepGradient(int units, View gates, View fromState, View before, View dy, View dBefore) = 0;

    /// `softmaxes` has two values for each step of each head, for attentionGradient(). Neither keeps the scores, so
    /// memory grows with the steps and not with their square. No output is the view of an input.
    virtual void attend(SelfAttention shape, View projected, View y, View softmaxes) = 0;
    virtual void attentionGradient(SelfAttention shape, View projected, View y, View softmaxes, View dy,
                                   View dProjected) = 0;

    // Losses. Each writes a SampleScore for each sample and, optionally, the gradient of the mean loss.

    /// `labels` has a class number for each sample. `classWeights` is optional.
    virtual void crossEntropy(float smoothing, View classWeights, View scores, View labels, View results,
                              View gradient) = 0;
    /// `labels` has a class number for each pixel, or a negative one where the pixel is ignored.
    virtual void pixelLoss(PixelLoss loss, View classWeights, View scores, View labels, View results,
                           View gradient) = 0;
    virtual void binaryCrossEntropy(float smoothing, View scores, View targets, View results, View gradient) = 0;
    virtual void meanSquaredError(View scores, View targets, View results, View gradient) = 0;
    /// The grid is that of the scores: steps and classes. See ctcLabelHeader.
    virtual void ctc(Grid grid, View scores, View labels, View results, View gradient) = 0;

    /// `mean` and `square` are the running means of the gradient and its square, where the rule has them.
    virtual void update(const Update& update, View gradient, View mean, View square, View weights) = 0;
};

} // namespace strata
