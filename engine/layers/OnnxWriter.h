#pragma once

#include "layers/PlannedLayer.h"

#include <cstdint>
#include <variant>

namespace strata {

enum class Channels { First, Last };

/// A value of an ONNX graph. It keeps the layout that its last operator gave it, so no two transposes cancel out.
struct OnnxValue {
    std::string name;
    Channels channels = Channels::First;
    /// This is one sample's shape, as Strata has it. The writer fills it in.
    Shape shape;
};

/// What LayerType::toOnnx() writes its operators to. Values go by their names, and the opset is 17.
class OnnxWriter {
public:
    using Dims = std::vector<std::int64_t>;
    using Names = std::vector<std::string>;
    using Attributes = std::map<std::string, std::variant<std::int64_t, float, std::string, Dims>>;

    /// A stretch of one of the layer's tensors, or of zeros if the role is empty.
    struct Piece {
        std::string role;
        std::int64_t first = 0;
        std::int64_t count = 0;
    };

    virtual ~OnnxWriter() = default;

    virtual const PlannedLayer& layer() const = 0;
    virtual const std::vector<OnnxValue>& inputs() const = 0;
    const Settings& settings() const { return layer().settings; }
    float number(std::string_view key) const { return static_cast<float>(settings().number(key)); }

    /// Adds an operator, and returns its output of that index.
    virtual std::string add(const std::string& op, Names operands, const Attributes& attributes = {},
                            int output = 0) = 0;
    virtual std::string filled(float value, const Dims& dims = {}) = 0;
    virtual std::string integers(const Dims& list) = 0;
    /// Stores one of the layer's tensors, in its own shape unless `dims` gives another.
    virtual std::string tensor(const std::string& role, const Dims& dims = {}) = 0;
    /// Stores pieces of the layer's tensors as one, for an operator that wants them in another order.
    virtual std::string packed(const std::string& name, const Dims& dims, const std::vector<Piece>& pieces) = 0;

    /// Returns the layer's input in that layout.
    std::string input(Channels channels) { return with(channels, inputs().front()); }
    std::string with(Channels channels, const OnnxValue& x);
    /// Appends the tensor "bias" if the layer has one.
    Names andBias(Names operands);
    std::string transpose(const std::string& x, Dims order);
    /// The batch axis stays, and `dims` gives the others.
    std::string reshape(const std::string& x, Dims dims);
    /// Takes every `step`th position of an axis of the batch, from `start` to before `end`.
    std::string slice(const std::string& x, std::int64_t axis, int start, int end, int step = 1);
    /// Gives a list of sizes that the graph works out: that of the batch, and then these.
    std::string afterBatchSize(const Dims& dims);
    /// Repeats one of the layer's tensors, in that shape, for each sample.
    std::string forEachSample(const std::string& role, const Shape& shape);

    static Dims batchDims(const Shape& sample, Channels channels, std::int64_t batch);
    /// With these sizes, one value for each channel broadcasts over a sample that has its channels first.
    static Dims channelDims(const Shape& sample);
};

} // namespace strata
