#pragma once

#include "autograd/Tape.h"

#include <array>

/// Operations that know their gradient. Whatever is made of them can be trained, on every backend.
namespace strata::ops {

/// What a product or a convolution does to its result as it writes it, in this order. Each part is optional.
struct Epilogue {
    /// A table of NormalisationRow, which takes no gradient.
    Slot table;
    Variable addend;
    /// Where a gradient is wanted, it must be one that differentiates its output.
    std::optional<Activation> activation;
};

// Arithmetic

Variable add(Tape& tape, const Variable& left, const Variable& right);
/// Either side may be a gate, [samples, channels], which multiplies every position of the other.
Variable multiply(Tape& tape, const Variable& left, const Variable& right);
/// Gives factor · x + offset.
Variable rescale(Tape& tape, const Variable& x, float factor, float offset);
/// Adds a weight that has the shape of the last axes to every part of x that has that shape.
Variable addWeight(Tape& tape, const Variable& x, const Variable& weight);

// Activations

Variable activate(Tape& tape, const Variable& x, Activation function);
Variable prelu(Tape& tape, const Variable& x, const Variable& slopes);
/// It works on the last axis.
Variable softmax(Tape& tape, const Variable& x);
/// Each stream draws masks of its own.
Variable dropout(Tape& tape, const Variable& x, double rate, std::uint64_t stream);

// Shapes

/// Nothing is copied.
Variable reshape(Tape& tape, const Variable& x, Shape shape);
/// Swaps `axis` with the one after it.
Variable swapAxes(Tape& tape, const Variable& x, int axis);
/// Axis i of the result is axis order[i] of x. The batch stays first.
Variable permute(Tape& tape, const Variable& x, const std::vector<int>& order);
/// Joins the parts along the last axis.
Variable concatenate(Tape& tape, const std::vector<Variable>& parts);

/// Fills that shape with copies of a weight, one after the other.
Variable repeat(Tape& tape, const Variable& weight, Shape shape);

// Along one axis, which is not the batch's

Variable slice(Tape& tape, const Variable& x, int axis, int first, int count, int step = 1);
Variable padWithZeros(Tape& tape, const Variable& x, int axis, Padding padding);
/// The axis must have the size 1.
Variable expand(Tape& tape, const Variable& x, int axis, int count);

/// gather() and a maximum hold places as floats, so they take no longer axis than this.
constexpr int longestIndexedAxis = 8'000'000;

enum class Reduction { Mean, Sum, Max };

/// The axis stays, with the size 1. The first of equal maxima takes the whole gradient.
Variable reduce(Tape& tape, const Variable& x, int axis, Reduction reduction);

struct GatherTerm {
    int position = 0;
    float weight = 0;
};

/// Gives the terms of the result at a position. One whose weight is 0 is not read.
using GatherRule = std::function<std::array<GatherTerm, 2>(int)>;

/// Gives the axis that length, with each position a weighted sum of the positions that it had.
Variable gather(Tape& tape, const Variable& x, int axis, int length, const GatherRule& rule);

// Products

/// Gives x · weightᵀ + bias on the last axis. The bias is optional.
Variable linear(Tape& tape, const Variable& x, const Variable& weight, const Variable& bias = {},
                const Epilogue& epilogue = {});

enum class Transpose : bool { No, Yes };

/// Multiplies the matrices on the last two axes, pair by pair. The other axes of both sides must be equal.
Variable batchedProduct(Tape& tape, const Variable& left, const Variable& right, Transpose transposeRight);

// Windows

/// The weight is [outputs, inputs / groups, kernel...], and the bias is optional. So is `beside`, which is more
/// channels of the input: see FusedInputOf.
Variable convolve(Tape& tape, const Variable& x, const Window& window, const Variable& weight, const Variable& bias,
                  const Epilogue& epilogue = {}, const Variable& beside = {});
/// This is the gradient of a convolution that slides that window over the result. The weight is
/// [inputs, outputs / groups, kernel...], and the bias is optional.
Variable convolveTransposed(Tape& tape, const Variable& x, const Window& window, int groups, const Variable& weight,
                            const Variable& bias, const Epilogue& epilogue = {});

struct ConvolutionStage {
    Variable weight, bias;
    Epilogue epilogue;
};

/// A convolution of size 1, a depthwise one with that window, and another of size 1, as in MobileNetV2. Only the last
/// may have an addend, and none takes a gradient.
Variable invertedResidual(Tape& tape, const Variable& x, const Window& window,
                          const std::array<ConvolutionStage, 3>& stages);

Variable maxPool(Tape& tape, const Variable& x, const Window& window);
Variable averagePool(Tape& tape, const Variable& x, const Window& window);
/// Gives [samples, channels].
Variable meanOverPositions(Tape& tape, const Variable& x);

// Normalisation

struct BatchNorm {
    /// Each of these two is optional.
    Variable scale, shift;
    Slot runningMean, runningVariance;
    float epsilon = 0;
    Momentum momentum;
    /// It goes by the batch's own statistics, and the commit moves the running ones towards them.
    bool batchStatistics = false;
};

Variable batchNorm(Tape& tape, const Variable& x, const BatchNorm& norm, Rectify rectify);
/// The addend joins before the ReLU.
Variable batchNormPlus(Tape& tape, const Variable& x, const BatchNorm& norm, const Variable& addend, Rectify rectify);
/// Neither the norm's output nor its gradient is ever stored.
Variable pooledBatchNorm(Tape& tape, const Variable& x, const BatchNorm& norm, Rectify rectify, const Window& window);
/// The result has an origin but no value, so only a convolution can read it.
Variable deferredBatchNorm(Tape& tape, const Variable& x, const BatchNorm& norm, Rectify rectify);
/// The table of NormalisationRow for the running statistics.
Slot runningTable(Tape& tape, const BatchNorm& norm);
Variable groupNorm(Tape& tape, const Variable& x, Grouping grouping, const Variable& scale, const Variable& shift);
/// It works on the last axis.
Variable layerNorm(Tape& tape, const Variable& x, float epsilon, const Variable& scale, const Variable& shift);

// Attention

/// Turns queries, keys and values, [samples, steps, 3 · channels], into what each step gathers: [samples, steps,
/// channels]. It is not composed, so that no steps × steps matrix is kept.
Variable attend(Tape& tape, const Variable& projected, SelfAttention shape);

// Recurrence

/// The weights of one direction. An LSTM's gates are i, f, g, o, and a GRU's are r, z, n.
struct RecurrentWeights {
    Variable input, recurrent, bias;
    /// Only a GRU has it.
    Variable recurrentBias;
};

/// Reads [samples, steps, features], and a second direction reads it backwards. The result has every step, or else
/// each direction's final state. One kernel takes a direction through all its steps, which is why this is not composed.
Variable recur(Tape& tape, const Variable& x, Recurrence::Cell cell, const std::vector<RecurrentWeights>& directions,
               bool everyStep);

} // namespace strata::ops
