#pragma once

#include "cpu/products/Boxes.h"
#include "cpu/products/PackedWeights.h"

namespace strata::cpu {

/// A convolution as a volume of samples, whatever its axes.
struct Geometry {
    explicit Geometry(const Convolution& shape);

    /// The first is that of the samples.
    std::array<WindowAxis, 4> axes;
    Extent input{};
    Extent output{};
    Extent kernel{};
    Index taps = 1;
    Index groups = 1;
    /// Those of one group.
    Index inputChannels = 0;
    Index outputChannels = 0;
};

/// The input's gradient is a convolution too, from the output's cells and channels to the input's.
enum class Direction : bool { Forward, Backward };

/// Backend::fusedConvolve(), or backwards Backend::fusedConvolutionGradient().
struct ConvolutionPass {
    Geometry is;
    Direction direction;
    Reader from;
    float* weight;
    Writer to;
    Factors factors;
    PackedWeights& store;

    bool isForward() const { return direction == Direction::Forward; }
    const Extent& source() const { return isForward() ? is.input : is.output; }
    const Extent& target() const { return isForward() ? is.output : is.input; }
    Index sourceChannels() const { return isForward() ? is.inputChannels : is.outputChannels; }
    Index targetChannels() const { return isForward() ? is.outputChannels : is.inputChannels; }

    /// Gives [source channel][tap] vectors of up to one vector of target channels, which last until the thread's next.
    const float* turnedFilters(Index group, Range sources, Index firstTarget) const;
};

/// Backend::fusedWeightGradient()
struct WeightGradientPass {
    Geometry is;
    Reader x;
    Reader dy;
    float* dWeight;
    float* dBias;
    Factors factors;

    /// In bf16, this half of the samples is paired with the other.
    Index pairedSamples() const { return wordsFor(is.input[0], factors); }
};

/// Sums over each window, for any shape.
namespace direct {
void convolve(const ConvolutionPass& pass);
void addWeightGradient(const WeightGradientPass& pass);
} // namespace direct

/// For convolutions in which each channel has one filter of its own. It computes in fp32.
namespace depthwise {
bool suits(const Convolution& shape);
void convolve(const ConvolutionPass& pass);
void addWeightGradient(const WeightGradientPass& pass);
} // namespace depthwise

/// Winograd's method, for kernels of 3×3, 5×5 and 3×3×3.
namespace winograd {
/// Whether it fits the shape, and takes less time than a direct sum with those factors.
bool suits(const Convolution& shape, Factors ofDirectSum);
/// Whether its own factors may be rounded to bf16.
bool mayRound(const Convolution& shape);
void convolve(const ConvolutionPass& pass);
void addWeightGradient(const WeightGradientPass& pass);
} // namespace winograd

} // namespace strata::cpu
