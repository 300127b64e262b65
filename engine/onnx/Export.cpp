#include "onnx/Export.h"

#include "onnx/LstmWeights.h"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <set>

namespace strata::onnx {
namespace {

/// The first that has LayerNormalization.
constexpr int opset = 17;

enum class Channels { First, Last };

/// A value of the graph. It keeps the layout that its last operator gave it, so no two transposes cancel out.
struct Wire {
    std::string name;
    /// Of a sample, as Strata has it.
    Shape shape;
    Channels channels = Channels::First;
};

Dims batchDims(const Shape& shape, Channels channels, std::int64_t batch)
{
    Dims dims(shape.begin(), shape.end());
    if (channels == Channels::First)
        std::rotate(dims.begin(), dims.end() - 1, dims.end());
    dims.insert(dims.begin(), batch);
    return dims;
}

/// For one value a channel to broadcast over a sample with its channels first.
Dims channelDims(const Shape& shape)
{
    Dims dims(shape.size(), 1);
    dims.front() = shape.back();
    return dims;
}

Attributes windowAttributes(const PlannedLayer& layer)
{
    const bool pools = layer.settings.type() != "conv";
    Dims sizes;
    Dims strides;
    Dims dilations;
    Dims pads(2 * layer.window.size());
    for (const WindowAxis& axis : layer.window) {
        pads[sizes.size()] = axis.padding.before;
        // No window of a pool reaches further, and ONNX Runtime refuses more.
        pads[layer.window.size() + sizes.size()] = std::min(axis.padding.after, pools ? axis.size - 1 : INT32_MAX);
        sizes.push_back(axis.size);
        strides.push_back(axis.stride);
        dilations.push_back(axis.dilation);
    }
    Attributes attributes{{"kernel_shape", sizes}, {"strides", strides}, {"pads", pads}};
    if (!pools)
        attributes.insert({{"dilations", dilations}, {"group", layer.settings.integer("groups")}});
    return attributes;
}

class GraphWriter {
public:
    GraphWriter(const Plan& plan, const Tensors& weights) : m_plan(plan), m_weights(weights) {}

    Graph write()
    {
        m_graph.opset = opset;
        m_graph.inputs = {{"input", batchDims(m_plan.input, Channels::First, openSize)}};
        m_graph.outputs = {{"scores", batchDims(m_plan.output, Channels::Last, openSize)}};
        const std::string scores = with(Channels::Last, stack(m_plan.layers, {"input", m_plan.input}));
        if (m_graph.nodes.empty() || m_graph.nodes.back().outputs.back() != scores)
            add("Identity", {scores});
        m_graph.nodes.back().outputs.back() = "scores";
        return std::move(m_graph);
    }

private:
    const Settings& settings() const { return m_layer->settings; }
    float number(std::string_view key) const { return static_cast<float>(settings().number(key)); }

    /// No layer's name has a slash, so these cannot meet a tensor's name.
    std::string newName(const std::string& what)
    {
        const std::string stem = (m_layer ? m_layer->path : "") + "/" + what;
        std::string name = stem;
        for (int count = 1; !m_names.insert(name).second; ++count)
            name = fmt::format("{}_{}", stem, count);
        return name;
    }

    std::string add(const std::string& op, std::vector<std::string> inputs, Attributes attributes = {})
    {
        std::string name = newName(op);
        m_graph.nodes.push_back({name, op, std::move(inputs), {name}, std::move(attributes)});
        return name;
    }

    std::string constant(StoredTensor tensor)
    {
        return m_graph.initializers.emplace(newName("constant"), std::move(tensor)).first->first;
    }

    std::string filled(float value, const Dims& dims = {})
    {
        return constant(encoded(dims, std::vector(countOf(dims), value)));
    }

    const std::string& tensorName(const std::string& role) const
    {
        return m_plan.tensors[m_layer->tensors.at(role)].name;
    }

    /// In its own shape, unless `dims` gives another.
    std::string tensor(const std::string& role, const Dims& dims = {})
    {
        const std::string& name = tensorName(role);
        const Tensor& stored = m_weights.at(name);
        const StoredTensor values =
            encoded(dims.empty() ? Dims(stored.shape.begin(), stored.shape.end()) : dims, stored.values);
        // A layer that shares may need another shape than the owner's.
        return m_graph.initializers.emplace(name, values).first->second.dims == values.dims
                   ? name
                   : add("Reshape", {name, constant(encoded(values.dims))});
    }

    std::string tensorOr(const std::string& role, float absent)
    {
        return m_layer->tensors.contains(role) ? tensor(role) : filled(absent, {m_layer->input.back()});
    }

    std::vector<std::string> andBias(std::vector<std::string> inputs)
    {
        if (m_layer->tensors.contains("bias"))
            inputs.push_back(tensor("bias"));
        return inputs;
    }

    std::string transpose(const std::string& x, Dims order)
    {
        return add("Transpose", {x}, {{"perm", std::move(order)}});
    }

    /// Keeps the batch axis.
    std::string reshape(const std::string& x, Dims dims)
    {
        dims.insert(dims.begin(), 0);
        return add("Reshape", {x, constant(encoded(dims))});
    }

    std::string with(Channels channels, const Wire& x)
    {
        if (x.channels == channels || x.shape.size() == 1)
            return x.name;
        Dims order(x.shape.size() + 1);
        std::iota(order.begin(), order.end(), 0);
        std::rotate(order.begin() + 1, channels == Channels::First ? order.end() - 1 : order.begin() + 2, order.end());
        return transpose(x.name, order);
    }

    Wire stack(const std::vector<PlannedLayer>& layers, Wire x)
    {
        for (const PlannedLayer& layer : layers) {
            m_layer = &layer;
            x = this->layer(x);
            x.shape = layer.output;
        }
        return x;
    }

    Wire layer(Wire x)
    {
        const std::string& type = settings().type();
        if (type == "block") {
            for (const std::vector<PlannedLayer>& copy : m_layer->lists)
                x = stack(copy, x);
            return x;
        }
        if (type == "branches")
            return {branches(x)};
        if (type == "flatten") {
            const Channels order = settings().text("order") == "channels_first" ? Channels::First : Channels::Last;
            return {add("Flatten", {with(order, x)})};
        }
        if (type == "columns") {
            const Dims order = x.channels == Channels::First ? Dims{0, 3, 2, 1} : Dims{0, 2, 1, 3};
            return {reshape(transpose(x.name, order), {m_layer->output[0], m_layer->output[1]}), {}, Channels::Last};
        }
        if (type == "lstm")
            return {lstm(x), {}, Channels::Last};
        if (type == "dense")
            return {dense(with(Channels::Last, x)), {}, Channels::Last};
        if (type == "softmax") {
            const std::int64_t axis = x.channels == Channels::First ? 1 : -1;
            return {add("Softmax", {x.name}, {{"axis", axis}}), {}, x.channels};
        }
        if (type == "layer_norm") {
            const std::vector inputs = andBias({with(Channels::Last, x), tensor("weight")});
            return {add("LayerNormalization", inputs, {{"epsilon", number("epsilon")}}), {}, Channels::Last};
        }
        if (m_layer->tensors.empty() && !type.ends_with("_pool"))
            return {elementwise(x.name), {}, x.channels};
        return {byChannel(with(Channels::First, x))};
    }

    std::string byChannel(const std::string& x)
    {
        const std::string& type = settings().type();
        if (type == "conv")
            return add("Conv", andBias({x, tensor("weight")}), windowAttributes(*m_layer));
        if (type == "max_pool" || type == "avg_pool")
            return add(type == "max_pool" ? "MaxPool" : "AveragePool", {x}, windowAttributes(*m_layer));
        if (type == "global_avg_pool")
            return add("Flatten", {add("GlobalAveragePool", {x})});
        if (type == "prelu")
            return add("PRelu", {x, tensor("weight", channelDims(m_layer->input))});
        if (type == "batch_norm")
            return add("BatchNormalization",
                       {x, tensorOr("weight", 1), tensorOr("bias", 0), tensor("running_mean"), tensor("running_var")},
                       {{"epsilon", number("epsilon")}, {"momentum", number("decay")}});
        if (type == "group_norm")
            return groupNorm(x);
        throw std::logic_error(fmt::format("the layer type \"{}\" has no ONNX export", type));
    }

    std::string elementwise(const std::string& x)
    {
        static const std::map<std::string, std::string> plain{
            {"relu", "Relu"}, {"sigmoid", "Sigmoid"}, {"tanh", "Tanh"}, {"hard_swish", "HardSwish"}};
        const std::string& type = settings().type();
        if (type == "relu6")
            return add("Clip", {x, filled(0), filled(6)});
        if (type == "leaky_relu")
            return add("LeakyRelu", {x}, {{"alpha", number("slope")}});
        if (type == "hard_sigmoid")
            return add("HardSigmoid", {x}, {{"alpha", 1.0F / 6}, {"beta", 0.5F}});
        if (type == "silu")
            return add("Mul", {x, add("Sigmoid", {x})});
        if (type == "dropout")
            return add("Dropout", {x, filled(number("rate"))});
        if (type == "gelu") {
            const std::string error = add("Erf", {add("Div", {x, filled(std::numbers::sqrt2_v<float>)})});
            return add("Mul", {add("Mul", {x, add("Add", {error, filled(1)})}), filled(0.5F)});
        }
        return plain.contains(type) ? add(plain.at(type), {x}) : byChannel(x);
    }

    std::string dense(const std::string& x)
    {
        if (m_layer->input.size() == 1)
            return add("Gemm", andBias({x, tensor("weight")}), {{"transB", std::int64_t{1}}});
        const std::string product = add("MatMul", {x, transpose(tensor("weight"), {1, 0})});
        return m_layer->tensors.contains("bias") ? add("Add", andBias({product})) : product;
    }

    /// As PyTorch writes it, which runtimes know: GroupNormalization needs a later opset.
    std::string groupNorm(const std::string& x)
    {
        const Shape& shape = m_layer->input;
        const std::int64_t groups = settings().integer("groups");
        const std::string grouped = reshape(x, {groups, elementCount(shape) / groups});
        std::string y = add("InstanceNormalization", {grouped, filled(1, {groups}), filled(0, {groups})},
                            {{"epsilon", number("epsilon")}});
        y = add("Reshape", {y, constant(encoded(batchDims(shape, Channels::First, 0)))});
        return add("Add", {add("Mul", {y, tensor("weight", channelDims(shape))}), tensor("bias", channelDims(shape))});
    }

    std::string lstm(const Wire& x)
    {
        const std::string prefix = prefixOf(tensorName("bias"));
        std::vector inputs{transpose(x.name, x.channels == Channels::First ? Dims{2, 0, 1} : Dims{1, 0, 2})};
        for (StoredTensor& packed : packLstm(m_weights, prefix)) {
            inputs.push_back(prefix + packedLstmNames[inputs.size() - 1]);
            m_graph.initializers.emplace(inputs.back(), std::move(packed));
        }
        const std::string direction = settings().flag("bidirectional") ? "bidirectional" : "forward";
        const std::string y =
            add("LSTM", inputs, {{"hidden_size", settings().integer("units")}, {"direction", direction}});
        const Dims output(m_layer->output.begin(), m_layer->output.end());
        if (settings().flag("sequences"))
            return reshape(transpose(y, {2, 0, 1, 3}), output);
        m_graph.nodes.back().outputs = {"", y};
        return reshape(transpose(y, {1, 0, 2}), output);
    }

    std::string branches(const Wire& x)
    {
        const PlannedLayer& layer = *m_layer;
        std::vector<std::string> ends;
        for (const std::vector<PlannedLayer>& branch : layer.lists) {
            const Wire end = stack(branch, x);
            m_layer = &layer;
            const bool isGate = end.shape.size() < layer.output.size();
            ends.push_back(isGate ? reshape(end.name, channelDims(layer.output)) : with(Channels::First, end));
        }
        const std::string& merge = settings().text("merge");
        if (merge == "concat")
            return add("Concat", ends, {{"axis", std::int64_t{1}}});
        std::string y = ends.front();
        for (auto end = ends.begin() + 1; end != ends.end(); ++end)
            y = add(merge == "add" ? "Add" : "Mul", {y, *end});
        return y;
    }

    const Plan& m_plan;
    const Tensors& m_weights;
    const PlannedLayer* m_layer = nullptr;
    Graph m_graph;
    std::set<std::string> m_names;
};

} // namespace

Graph graphOf(const Plan& plan, const Tensors& weights)
{
    return GraphWriter(plan, weights).write();
}

} // namespace strata::onnx
