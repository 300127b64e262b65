#pragma once

#include "settings/Settings.h"

#include <optional>
#include <string>
#include <vector>

namespace strata {

/// These limits, far above any real network, keep analyse() quick. Layers are counted with their repeats.
constexpr int maxLayers = 20'000;
constexpr int maxNesting = 24;
/// A model's input has at most four axes, but a reshape within the model may give a sample this many.
constexpr int maxAxes = 8;

/// Where a layer stands in a Model: its index, then a (list, index) pair for each level inside a container.
/// {4, 0, 2} is the third layer in the first list of the fifth layer. It is empty for the model's input.
using LayerAddress = std::vector<int>;

enum class TensorKind { Trainable, Frozen, Statistic };

/// How a tensor's first values are drawn.
struct Initializer {
    enum class Kind { Constant, Uniform, Normal, TruncatedNormal };

    Kind kind = Kind::Constant;
    /// This is the value, the bound on either side of 0, or the deviation.
    double scale = 0;
};

struct PlannedTensor {
    /// The name is its layer's path and its role: "stage2.4.unit.0.conv_1.weight".
    std::string name;
    /// It is empty where Keras has the same word for the role.
    std::string kerasRole;
    Shape shape;
    TensorKind kind = TensorKind::Trainable;
    Initializer initializer;
    double l2 = 0;
    /// It multiplies the learning rate.
    double rateScale = 1;
    /// It is false if starting weights must leave the tensor fresh.
    bool restore = true;
    /// PyTorch holds an LSTM's bias as two tensors.
    bool doubledInPyTorch = false;
    LayerAddress owner;

    std::int64_t count() const { return elementCount(shape); }
};

/// What a layer, a container with all inside it, or a whole model adds up to. Shared tensors count at their owner.
struct Totals {
    std::int64_t trainable = 0;
    std::int64_t frozen = 0;
    std::int64_t statistics = 0;
    /// These are the multiply-accumulates for one sample, in convolutions, products and recurrent layers.
    std::int64_t macs = 0;

    std::int64_t parameters() const { return trainable + frozen + statistics; }

    Totals& operator+=(const Totals& other)
    {
        trainable += other.trainable;
        frozen += other.frozen;
        statistics += other.statistics;
        macs += other.macs;
        return *this;
    }
};

/// Indexes into Plan::nodes.
using NodeList = std::vector<int>;

/// Stands for the model's input among the inputs of a node.
constexpr int modelInput = -1;

/// Where one of the paths in a node's `from`, `with` or `like` leads.
struct PlannedLink {
    std::string setting;
    int node = modelInput;
};

/// One use of a layer, as a node of the Plan. A layer in a block that repeats 17 times has 17 of these.
/// A container is a node too: a block passes on what its last layer gives, and branches merge theirs.
struct PlannedLayer {
    /// The path names the node and its output: "stage2.4.unit.0.conv_1".
    std::string path;
    /// The address is the same in every copy of a repeated block.
    LayerAddress address;
    Settings settings;
    /// It reads the outputs of these earlier nodes.
    NodeList inputs;
    /// A link that leads to no earlier layer is left out, and is a problem.
    std::vector<PlannedLink> links;
    /// One sample has these shapes as it enters and leaves. They are empty where a problem leaves them unknown.
    Shape input;
    Shape output;
    /// A convolution or a pool has a window, with its padding worked out.
    Window window;
    /// It may be frozen by its own setting, a container's, or that of the layer that it shares.
    bool frozen = false;
    /// No layer reads its output, and that is not the model's.
    bool isUnread = false;
    /// The model's output depends on it, so it gets a gradient.
    bool reachesOutput = true;
    /// It is among Plan::outputActivations.
    bool isOutputActivation = false;
    /// These index Plan::tensors by role, such as "weight". A sharing layer has its owner's.
    std::map<std::string, int, std::less<>> tensors;
    Totals totals;
    /// A layer with tensors explains their count: "5·5·32·64 + 64 = 51,264".
    std::string arithmetic;
    /// A container lists the nodes of each copy or branch, for those who show the model as it was written.
    std::vector<NodeList> lists;

    std::string name() const { return path.substr(path.rfind('.') + 1); }
};

/// Why a model cannot work, on the layer that causes it.
struct Problem {
    /// What would mend it: layers to put before this one or, if there are none, the setting's new value.
    struct Fix {
        std::string label;
        Value value;
        std::vector<Settings> inserted;
    };

    LayerAddress address;
    /// This is the layer's path, or "input".
    std::string path;
    /// If one setting is at fault, this is its key.
    std::string setting;
    std::string message;
    std::optional<Fix> fix;
};

} // namespace strata
