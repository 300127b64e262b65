#pragma once

#include "autograd/Tape.h"

#include <array>

/// Operations that know their gradient. Whatever is made of them can be trained, on every backend.
namespace strata::ops {

// Arithmetic

Variable zeros(Tape& tape, const Shape& shape);
Variable add(Tape& tape, const Variable& left, const Variable& right);
Variable subtract(Tape& tape, const Variable& left, const Variable& right);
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
Variable sliceChannels(Tape& tape, const Variable& x, int first, int count);
/// Joins parts of one shape along a new first axis.
Variable stack(Tape& tape, const std::vector<Variable>& parts);
/// Takes one part along the first axis, which the result lacks. Nothing is copied.
Variable select(Tape& tape, const Variable& x, int index);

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
Variable linear(Tape& tape, const Variable& x, const Variable& weight, const Variable& bias = {});

enum class Transpose : bool { No, Yes };

/// Multiplies the matrices on the last two axes, pair by pair. The other axes of both sides must be equal.
Variable batchedProduct(Tape& tape, const Variable& left, const Variable& right, Transpose transposeRight);

// Windows

/// The weight is [outputs, inputs / groups, kernel...]. The bias, and the addend that joins the result, are optional.
Variable convolve(Tape& tape, const Variable& x, const Window& window, const Variable& weight, const Variable& bias,
                  const Variable& addend = {});
/// This is the gradient of a convolution that slides that window over the result. The weight is
/// [inputs, outputs / groups, kernel...], and the bias is optional.
Variable convolveTransposed(Tape& tape, const Variable& x, const Window& window, int groups, const Variable& weight,
                            const Variable& bias);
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
/// The result has an origin but no value, so only convolve() can read it.
Variable deferredBatchNorm(Tape& tape, const Variable& x, const BatchNorm& norm, Rectify rectify);
/// The table of NormalisationRow for the running statistics.
Slot runningTable(Tape& tape, const BatchNorm& norm);
Variable groupNorm(Tape& tape, const Variable& x, Grouping grouping, const Variable& scale, const Variable& shift);

// Attention

/// Turns queries, keys and values, [samples, steps, 3 · channels], into what each step gathers: [samples, steps,
/// channels]. It is not composed, so that no steps × steps matrix is kept.
Variable attend(Tape& tape, const Variable& projected, SelfAttention shape);

// Recurrence

/// The weights of one direction, with the gates in the order i, f, g, o.
struct LstmWeights {
    Variable input, recurrent, bias;
};

/// Reads [samples, steps, features], and a second direction reads it backwards. The result has every step, or else
/// each direction's final state. One kernel does all the gates of a step, which is why this is not composed.
Variable lstm(Tape& tape, const Variable& x, const std::vector<LstmWeights>& directions, bool everyStep);

} // namespace strata::ops
