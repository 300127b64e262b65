#pragma once

#include "model/Model.h"

#include <optional>
#include <string>
#include <vector>

namespace strata {

enum class TensorKind { Trainable, Frozen, Statistic };

/// How a tensor's first values are drawn.
struct Initializer {
    enum class Kind { Constant, Uniform, Normal, TruncatedNormal };

    Kind kind = Kind::Constant;
    /// The value, the bound on either side of 0, or the deviation.
    double scale = 0;
};

struct PlannedTensor {
    /// "stage2.4.unit.0.conv_1.weight"
    std::string name;
    Shape shape;
    TensorKind kind = TensorKind::Trainable;
    Initializer initializer;
    double l2 = 0;
    /// False if starting weights must leave it fresh.
    bool restore = true;
    /// An LSTM's bias, which PyTorch holds as two tensors.
    bool doubledInPyTorch = false;
    LayerAddress owner;

    std::int64_t count() const { return elementCount(shape); }
};

/// What a layer, a container with all inside it, or a whole model adds up to. Shared tensors count at their owner.
struct Totals {
    std::int64_t trainable = 0;
    std::int64_t frozen = 0;
    std::int64_t statistics = 0;
    /// Multiply-accumulates of convolutions, dense layers and LSTMs, for one sample.
    std::int64_t macs = 0;
    /// Values of one sample that are kept for the backward pass.
    std::int64_t activations = 0;

    std::int64_t parameters() const { return trainable + frozen + statistics; }
    Totals& operator+=(const Totals& other);
};

/// One use of a layer: a block that repeats 17 times has 17 lists of these.
struct PlannedLayer {
    /// "stage2.4.unit.0.conv_1"
    std::string path;
    /// The same in every copy of a repeated block.
    LayerAddress address;
    Settings settings;
    /// Empty where a problem leaves the shape unknown.
    Shape input;
    Shape output;
    /// Of a convolution or a pool, with the padding worked out.
    Window window;
    /// By its own setting, a container's, or that of the layer it shares.
    bool frozen = false;
    /// Whether it is among Plan::outputActivations.
    bool isOutputActivation = false;
    /// Indexes into Plan::tensors, by the last part of their names ("weight"). A sharing layer has its owner's.
    std::map<std::string, int, std::less<>> tensors;
    Totals totals;
    /// "5·5·32·64 + 64 = 51,264". Empty for a layer without tensors.
    std::string arithmetic;
    /// A block's copies, or the branches.
    std::vector<std::vector<PlannedLayer>> lists;
};

/// Why a model cannot work, on the layer that causes it.
struct Problem {
    /// One setting's new value that would mend it.
    struct Fix {
        std::string label;
        Value value;
    };

    LayerAddress address;
    /// The layer's path, or "input".
    std::string path;
    /// The key of the setting at fault, if it is one setting.
    std::string setting;
    std::string message;
    std::optional<Fix> fix;
};

/// A layer whose probabilities become the model's output, with nothing after it that learns.
struct OutputActivation {
    std::string path;
    std::string type;
    /// A later layer that it cannot trade places with, such as an average pool. Empty if there is none.
    std::string obstacle;
};

/// All that follows from a Model. The editor, the tables and the network are built from this, so they agree.
struct Plan {
    Shape input;
    /// Empty if a problem leaves it unknown.
    Shape output;
    std::vector<PlannedLayer> layers;
    std::vector<PlannedTensor> tensors;
    Totals totals;
    /// Values of one sample in the largest output of any layer.
    std::int64_t largestOutput = 0;
    /// There are several where branches end in one each.
    std::vector<OutputActivation> outputActivations;
    std::vector<Problem> problems;

    /// Throws the first problem as an InputError.
    void requireSound() const;
};

/// Pure, allocates no tensors and never throws: what is wrong is in Plan::problems.
Plan analyse(const Model& model);

/// Every use of the layer at `address`: one, or one for each copy of the blocks around it.
std::vector<const PlannedLayer*> usesOf(const Plan& plan, const LayerAddress& address);

} // namespace strata
