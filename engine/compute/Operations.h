#pragma once

#include "compute/Buffer.h"
#include "core/Shape.h"

#include <algorithm>
#include <cmath>

/// What the operations of a Backend are told, beside their views.
namespace strata {

/// Part of each row of a matrix.
struct Columns {
    int rowWidth = 0;
    int first = 0;
};

/// Turns [any, first, second, inner] into [any, second, first, inner].
struct AxisSwap {
    int first = 1;
    int second = 1;
    int inner = 1;

    AxisSwap inverse() const { return {second, first, inner}; }
};

/// Makes each position of a result from some positions of a source: [any, sources, channels] becomes
/// [any, results, channels]. Its table starts with results + 1 numbers, between which lie each result's terms. The
/// terms follow, each a source position and its weight.
struct Gathering {
    int sources = 1;
    int results = 1;
    int channels = 1;
};

/// [samples, positions, channels]
struct Grid {
    std::int64_t positions = 1;
    int channels = 1;

    std::int64_t sampleSize() const { return positions * channels; }
};

/// Of row-major matrices: [rows, depth] times [depth, columns], each after its transposition.
struct MatrixProduct {
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t depth = 0;
    bool transposeLeft = false;
    bool transposeRight = false;
    /// Add to the result rather than replace it.
    bool accumulate = false;
};

/// Whether each window is just the cell at its own place.
inline bool isPointwise(const Window& window)
{
    return std::ranges::all_of(
        window, [](const WindowAxis& axis) { return axis == WindowAxis{axis.input, 1, 1, axis.dilation}; });
}

/// A cross-correlation, with weights [outputChannels, inputChannels / groups, kernel...].
struct Convolution {
    int samples = 0;
    Window window;
    int inputChannels = 0;
    int outputChannels = 0;
    int groups = 1;

    /// Gives the convolution of size 1 over the cells that this one reads, or over those that it writes.
    Convolution pointwise(bool overOutput, int inputs, int outputs) const
    {
        Convolution result{samples, {}, inputs, outputs};
        for (const WindowAxis& axis : window)
            result.window.push_back({overOutput ? axis.output() : axis.input});
        return result;
    }

    auto operator<=>(const Convolution&) const = default;
};

struct Pooling {
    int samples = 0;
    Window window;
    int channels = 0;
};

struct Activation {
    enum class Kind {
        Relu,
        Relu6,
        LeakyRelu,
        Sigmoid,
        HardSigmoid,
        Tanh,
        Gelu,
        Silu,
        HardSwish,
        Elu,
        Softplus,
        Mish,
        GeluTanh,
        Erf,
        Exp,
        Abs,
        Power
    };

    Kind kind = Kind::Relu;
    /// This is a leaky ReLU's slope, an ELU's alpha, or a power's exponent.
    float parameter = 0;

    /// Whether the gradient is worked out from the output, which the next layer usually keeps anyway.
    bool differentiatesOutput() const
    {
        using enum Kind;
        return kind == Relu || kind == Relu6 || kind == Sigmoid || kind == HardSigmoid || kind == Tanh || kind == Elu ||
               kind == Exp;
    }
};

/// Random draws, one for each value.
struct Noise {
    std::uint64_t key = 0;
    /// The first value's place in the whole batch, so that replicas draw what one device would.
    std::int64_t first = 0;
};

/// Whether a normalisation ends in a ReLU, which saves a pass over memory each way.
enum class Rectify : bool { No, Yes };

/// Rows of the table that Backend::tabulateNormalisation() makes, with one column for each channel.
/// The result is (x − Mean) · Factor + Shift, where Factor is InverseDeviation times the learned scale.
enum NormalisationRow { Mean, InverseDeviation, Factor, Shift, NormalisationRows };

struct Grouping {
    Grid grid;
    int groups = 1;
    float epsilon = 0;
};

/// Scaled dot-product attention among the steps of each sample. Its projected input is
/// [samples, steps, 3, heads, headSize], with the queries, the keys and the values in that order.
struct SelfAttention {
    int steps = 1;
    int heads = 1;
    int headSize = 1;
    /// A step attends only to itself and to those before it.
    bool causal = false;

    int channels() const { return heads * headSize; }
    /// What the product of a query and a key is multiplied by.
    float factor() const { return 1 / std::sqrt(static_cast<float>(headSize)); }
};

/// One direction of an LSTM or a GRU. Its arrays are [steps, samples, ...], so that each step is one run of memory.
struct Recurrence {
    enum class Cell { Lstm, Gru };

    Cell cell = Cell::Lstm;
    int steps = 1;
    int samples = 1;
    int units = 1;
    bool reversed = false;

    bool isLstm() const { return cell == Cell::Lstm; }
    int gates() const { return isLstm() ? 4 : 3; }

    /// Gives some samples' rows of the step that is read in that turn. There are none before the first.
    View rowsOf(View all, int turn, std::int64_t firstSample, std::int64_t count) const
    {
        const std::int64_t width = all.size / steps / samples;
        const std::int64_t step = reversed ? steps - 1 - turn : turn;
        return turn < 0 ? View() : all.slice((step * samples + firstSample) * width, count * width);
    }
};

/// Where a loss puts its results.
struct SampleScore {
    float loss = 0;
    /// The share of the sample's answers that are right.
    float correct = 0;
};

constexpr int sampleScoreSize = sizeof(SampleScore) / sizeof(float);

/// The loss of a model that labels every pixel: the mean cross-entropy of a sample's counted pixels.
struct PixelLoss {
    /// The pixels and the classes.
    Grid grid;
    float smoothing = 0;
    /// Adds 1 − the mean over classes of (2 Σ pt + 1) / (Σ p + Σ t + 1), which is neither smoothed nor weighted.
    bool addsDice = false;
};

/// A row of CTC's labels is the steps that count, the text's length, and then room for a character at each step.
constexpr int ctcLabelHeader = 2;

/// One update, by PyTorch's rules.
struct Update {
    enum class Rule { Sgd, Adam, AdamW, RmsProp };

    Rule rule = Rule::Sgd;
    double rate = 0;
    /// Applied first, for clipping.
    double gradientFactor = 1;
    double weightDecay = 0;
    /// Of the gradient's running mean: SGD's momentum, or Adam's beta1.
    double meanDecay = 0;
    /// Of the squared gradient's running mean.
    double squareDecay = 0;
    double epsilon = 0;
    bool nesterov = false;
    /// From 1.
    std::int64_t step = 1;
};

} // namespace strata
