#include "exchange/onnx/LstmWeights.h"
#include "exchange/onnx/tracing/Axes.h"
#include "exchange/onnx/tracing/Operators.h"

#include <algorithm>

namespace strata::onnx {
namespace {

Array requireMatrix(Array weight)
{
    if (weight.dims.size() != 2)
        throw InputError("Its weight is {}, which is not a matrix.", formatDims(weight.dims));
    return weight;
}

Flow matMul(Tracer& tracer)
{
    const Flow x = tracer.flow(0);
    return denseAlong(tracer, x, axisAmong(-1, x.view.size()), transposed(requireMatrix(tracer.constant(1)), {1, 0}));
}

Flow gemm(Tracer& tracer)
{
    const Node& node = tracer.node();
    const Flow x = tracer.flow(0);
    if (node.integer("transA") != 0 || x.view.size() != 2)
        throw InputError("Its input does not have one row for each sample.");
    Array weight = requireMatrix(tracer.constant(1));
    if (node.integer("transB") == 0)
        weight = transposed(weight, {1, 0});
    const double alpha = node.get("alpha", 1.0F);
    for (double& value : weight.values)
        value *= alpha;

    Tensors tensors;
    if (tracer.has(2)) {
        Array bias = tracer.constant(2);
        const std::int64_t units = weight.dims[0];
        if (weight.values.empty() ||
            (bias.values.size() != 1 && (std::ssize(bias.values) != units || bias.dims.back() != units)))
            throw InputError("Its bias is {}, but it has {} outputs.", formatDims(bias.dims), units);
        bias = strided(bias, {units}, {bias.values.size() == 1 ? 0 : 1});
        for (double& value : bias.values)
            value *= node.get("beta", 1.0F);
        tensors["bias"] = bias.tensor();
    }
    return denseAlong(tracer, x, 1, weight, std::move(tensors));
}

void requirePlainLstm(Tracer& tracer)
{
    const Node& node = tracer.node();
    const auto activations = node.get<std::vector<std::string>>("activations");
    for (std::size_t at = 0; at < activations.size(); ++at) {
        if (activations[at] != (at % 3 == 0 ? "Sigmoid" : "Tanh"))
            throw InputError("It has other activations than the usual sigmoid and tanh.");
    }
    if (node.get<std::string>("direction") == "reverse")
        throw InputError("It reads in reverse alone. Strata's LSTM reads forwards, or both ways.");
    if (node.attributes.contains("clip") || node.integer("input_forget") != 0 || node.integer("layout") != 0 ||
        tracer.has(4) || tracer.has(7))
        throw InputError("Strata's LSTM has no clip, input_forget, layout, sequence_lens or peepholes.");
    for (const std::size_t state : {5, 6}) {
        if (tracer.has(state) && std::ranges::any_of(tracer.constant(state).values, [](double v) { return v != 0; }))
            throw InputError("Its first state is not zero.");
    }
}

Flow lstm(Tracer& tracer)
{
    requirePlainLstm(tracer);
    const Flow x = tracer.flow(0);
    const Shape shape = tracer.shapeOf(x);
    const View expected = channelsLast(tracer.batch(), shape);
    if (shape.size() != 2 || x.view.size() != 3 || x.view[0] != expected[1] || x.view[1] != expected[0])
        throw InputError("Its input, {}, is not steps, batch and features.", formatDims(dimsOf(x.view)));

    Array input = tracer.constant(1);
    const std::vector<float> ordered = inChannelOrder(input, 2, x.view[2]).values;
    input.values.assign(ordered.begin(), ordered.end());
    const Tensors tensors = unpackLstm(input, tracer.constant(2), tracer.has(3) ? tracer.constant(3) : Array());
    const std::int64_t directions = input.dims[0];
    const std::int64_t units = input.dims[1] / 4;
    Settings settings = settingsOf("lstm").set("units", units).set("bidirectional", directions == 2);

    const std::int64_t width = directions * units;
    Flow steps = tracer.through(x, settings, tensors, input.origin);
    steps.view = {plainAxis(shape[0], width), plainAxis(directions, units), plainAxis(tracer.batch(), shape[0] * width),
                  plainAxis(units)};
    Flow last = tracer.through(x, settings.set("sequences", false), tensors, input.origin);
    last.view = {plainAxis(directions, units), plainAxis(tracer.batch(), width), plainAxis(units)};
    tracer.give(last, 1);
    return steps;
}

Settings normSettings(const Node& node, std::string_view type)
{
    return settingsOf(type).set("epsilon", asTyped(node.get("epsilon", 1e-5F)));
}

Flow batchNorm(Tracer& tracer)
{
    const Node& node = tracer.node();
    const Flow x = tracer.flow(0);
    requireChannels(tracer, x, 1);
    if (node.integer("training_mode") != 0)
        throw InputError("It normalises by the batch. Export the model in evaluation mode.");
    Tensors tensors;
    for (const char* role : {"weight", "bias", "running_mean", "running_var"}) {
        Tensor tensor = inChannelOrder(tracer.constant(tensors.size() + 1), 0, x.view[1]);
        tensors[role] = std::move(tensor);
    }
    const double decay = std::clamp(asTyped(node.get("momentum", 0.9F)), 0.0, 1.0);
    return tracer.through(x, normSettings(node, "batch_norm").set("decay", decay), std::move(tensors),
                          tracer.constant(1).origin);
}

Flow layerNorm(Tracer& tracer)
{
    const Flow x = tracer.flow(0);
    const std::size_t axis = axisAmong(tracer.node().integer("axis", -1), x.view.size());
    const Axis channels = joined({x.view.begin() + axis, x.view.end()});
    if (!spansChannels(channels, tracer.channelsOf(x)))
        throw InputError("It normalises more or less than the channels at each position.");
    const auto perChannel = [&](std::size_t input) {
        Array array = tracer.has(input) ? tracer.constant(input) : Array{.values = std::vector(sizeOf(channels), 0.0)};
        array.dims = {std::ssize(array.values)};
        return inChannelOrder(array, 0, channels);
    };
    const std::string origin = tracer.constant(1).origin;
    return tracer.through(x, normSettings(tracer.node(), "layer_norm"),
                          {{"weight", perChannel(1)}, {"bias", perChannel(2)}}, origin);
}

/// Also InstanceNormalization, whose second axis is the groups: PyTorch reshapes a group norm into one of those.
Flow groupNorm(Tracer& tracer)
{
    const Flow x = tracer.flow(0);
    const int channels = tracer.channelsOf(x);
    const std::int64_t listed = sizeOf(x.view[axisAmong(1, x.view.size())]);
    if (x.view[0] != channelsLast(tracer.batch(), tracer.shapeOf(x))[0] || channels % listed != 0 ||
        x.view[1] != plainAxis(listed, channels / listed))
        throw InputError("Its input, {}, does not start with the batch and the channels.", formatDims(dimsOf(x.view)));
    const auto perChannel = [&](std::size_t input) {
        const std::vector<double> given = tracer.constant(input).values;
        if (given.empty() || channels % given.size() != 0)
            throw InputError("It has {} factors or offsets for {} channels.", given.size(), channels);
        Tensor tensor{.shape = {channels}};
        for (const double value : given)
            tensor.values.insert(tensor.values.end(), channels / given.size(), static_cast<float>(value));
        return tensor;
    };
    return tracer.through(
        x, normSettings(tracer.node(), "group_norm").set("groups", tracer.node().integer("num_groups", listed)),
        {{"weight", perChannel(1)}, {"bias", perChannel(2)}});
}

Flow dropout(Tracer& tracer)
{
    const double rate = tracer.has(1) ? tracer.constant(1).number() : tracer.node().get("ratio", 0.5F);
    return tracer.through(tracer.flow(0), settingsOf("dropout").set("rate", asTyped(rate)));
}

} // namespace

void requireChannels(Tracer& tracer, const Flow& x, std::size_t axis)
{
    if (axis >= x.view.size() || !spansChannels(x.view[axis], tracer.channelsOf(x)))
        throw InputError("It works along axis {} of {}, which is not the channels of the {} before it.", axis,
                         formatDims(dimsOf(x.view)), formatShape(tracer.shapeOf(x)));
}

Tensor inChannelOrder(const Array& array, std::size_t along, const Axis& channels)
{
    const std::int64_t count = sizeOf(channels);
    if (along >= array.dims.size() || array.dims[along] != count || array.values.empty())
        throw InputError("Its tensor of {} does not fit an input with {} channels.", formatDims(array.dims), count);
    Tensor tensor = array.tensor();
    if (channels == plainAxis(count))
        return tensor;
    const std::int64_t cells = stridesOf(array.dims)[along];
    for (std::int64_t at = 0; at < std::ssize(array.values); ++at) {
        const std::int64_t channel = at / cells % count;
        tensor.values[at] = static_cast<float>(array.values[at + (indexOf(channels, channel) - channel) * cells]);
    }
    return tensor;
}

Flow denseAlong(Tracer& tracer, const Flow& x, std::size_t axis, const Array& weight, Tensors tensors)
{
    requireChannels(tracer, x, axis);
    const Settings settings = settingsOf("dense").set("units", weight.dims[0]).set("bias", tensors.contains("bias"));
    tensors["weight"] = inChannelOrder(weight, 1, x.view[axis]);
    Flow y = tracer.through(x, settings, std::move(tensors), weight.origin);
    y.view = withChannels(x.view, axis, tracer.channelsOf(x), tracer.channelsOf(y));
    return y;
}

Operators layerOperators()
{
    return {{"MatMul", matMul},
            {"Gemm", gemm},
            {"LSTM", lstm},
            {"BatchNormalization", batchNorm},
            {"LayerNormalization", layerNorm},
            {"GroupNormalization", groupNorm},
            {"InstanceNormalization", groupNorm},
            {"Dropout", dropout}};
}

} // namespace strata::onnx
