#include "model/LayerRules.h"

#include "core/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace strata {

double volume(const Shape& shape)
{
    return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<>());
}

Padding samePadding(const WindowAxis& axis)
{
    const int outputs = ceilDivide(axis.input, axis.stride);
    const int total = std::max(0, (outputs - 1) * axis.stride + axis.extent() - axis.input);
    return {.before = total / 2, .after = total - total / 2};
}

void reject(std::string setting, std::string message, std::optional<Problem::Fix> fix)
{
    throw Problem{.setting = std::move(setting), .message = std::move(message), .fix = std::move(fix)};
}

namespace {

constexpr Initializer one{.scale = 1};

void requireSpatialAxes(const LayerRule& layer)
{
    if (layer.spatialAxes() == 0)
        reject({}, fmt::format("Its input is a flat list of {}, with no axis to move along. Put it before the layer "
                               "that flattens.",
                               counted(layer.channels(), "value")));
}

template <typename Item>
const std::vector<Item>& requireOnePerAxis(const LayerRule& layer, const std::string& key)
{
    const auto& items = std::get<std::vector<Item>>(layer.settings.value(key));
    if (std::ssize(items) != layer.spatialAxes())
        reject(key, fmt::format("\"{}\" lists {}, but the input {} has {}. Give one number, or one for each axis.", key,
                                counted(std::ssize(items), "size"), formatShape(layer.input),
                                counted(layer.spatialAxes(), "spatial axis", "spatial axes")));
    return items;
}

int sizeOnAxis(const LayerRule& layer, const std::string& key, int axis)
{
    const bool isOneNumber = std::holds_alternative<std::int64_t>(layer.settings.value(key));
    return isOneNumber ? layer.size(key) : requireOnePerAxis<int>(layer, key)[axis];
}

Padding paddingOnAxis(const LayerRule& layer, const WindowAxis& window, int axis)
{
    const Value& padding = layer.settings.value("padding");
    if (const auto* word = std::get_if<std::string>(&padding))
        return *word == "same" ? samePadding(window) : Padding();
    if (std::holds_alternative<std::int64_t>(padding))
        return {.before = layer.size("padding"), .after = layer.size("padding")};
    return requireOnePerAxis<Padding>(layer, "padding")[axis];
}

/// Sets the window and the spatial axes of the output.
void slideWindow(LayerRule& layer, const std::string& sizeKey)
{
    requireSpatialAxes(layer);
    const bool dilates = layer.settings.schema().find("dilation") != nullptr;
    for (int axis = 0; axis < layer.spatialAxes(); ++axis) {
        WindowAxis window{.input = layer.input[axis],
                          .size = sizeOnAxis(layer, sizeKey, axis),
                          .stride = sizeOnAxis(layer, layer.settings.has("stride") ? "stride" : sizeKey, axis),
                          .dilation = dilates ? sizeOnAxis(layer, "dilation", axis) : 1};
        window.padding = paddingOnAxis(layer, window, axis);
        if (window.extent() > window.padded())
            reject("padding",
                   fmt::format("Its window spans {} cells, but its input {} has only {} on that axis. Make the window "
                               "smaller, pad the input, or shrink it less in earlier layers.",
                               window.extent(), formatShape(layer.input), window.input),
                   Problem::Fix{"Pad with \"same\"", std::string("same")});
        layer.output[axis] = window.output();
        layer.window.push_back(window);
    }
}

void requireGroupsDivide(const LayerRule& layer, int count, const std::string& what)
{
    const int groups = layer.size("groups");
    if (count % groups == 0)
        return;
    const int common = std::gcd(layer.channels(), layer.output.back());
    int fitting = std::min(groups, common);
    while (common % fitting != 0)
        --fitting;
    reject("groups", fmt::format("{} cannot be split into {} equal groups.", counted(count, what), groups),
           Problem::Fix{"Use " + counted(fitting, "group"), std::int64_t{fitting}});
}

Initializer weightInitializer(const Value& setting, double fanIn, double fanOut)
{
    using Kind = Initializer::Kind;
    if (const auto* truncated = std::get_if<TruncatedNormal>(&setting))
        return {Kind::TruncatedNormal, truncated->stddev};
    const auto& name = std::get<std::string>(setting);
    if (name == "he_normal")
        return {Kind::Normal, std::sqrt(2 / fanIn)};
    if (name == "glorot_uniform")
        return {Kind::Uniform, std::sqrt(6 / (fanIn + fanOut))};
    return {};
}

/// The weight [outputs, inputs, kernel...] and the bias of a layer that sums products at each position.
void addWeightAndBias(LayerRule& layer, int inputs, const Shape& kernel)
{
    const int outputs = layer.output.back();
    const auto cells = static_cast<double>(elementCount(kernel));
    Shape shape = {outputs, inputs};
    shape.insert(shape.end(), kernel.begin(), kernel.end());
    layer.tensors.push_back(
        {.name = "weight",
         .shape = shape,
         .initializer = weightInitializer(layer.settings.value("init"), cells * inputs, cells * outputs),
         .l2 = layer.settings.number("l2")});
    for (const int size : kernel)
        layer.formula += formatCount(size) + "·";
    layer.formula += formatCount(inputs) + "·" + formatCount(outputs);
    if (layer.settings.flag("bias")) {
        layer.tensors.push_back({.name = "bias", .shape = {outputs}});
        layer.formula += " + " + formatCount(outputs);
    }
    layer.macs = volume(layer.output) * cells * inputs;
}

void addPerChannel(LayerRule& layer, std::string role, std::string_view label, Initializer initializer,
                   TensorKind kind = TensorKind::Trainable)
{
    layer.tensors.push_back(
        {.name = std::move(role), .shape = {layer.channels()}, .kind = kind, .initializer = initializer});
    layer.formula += fmt::format("{}{} {}", layer.formula.empty() ? "" : " + ", formatCount(layer.channels()), label);
}

} // namespace

namespace rules {

void convolution(LayerRule& layer)
{
    slideWindow(layer, "kernel");
    layer.output.back() = layer.size("filters");
    requireGroupsDivide(layer, layer.channels(), "input channel");
    requireGroupsDivide(layer, layer.size("filters"), "filter");
    Shape kernel(layer.window.size());
    std::ranges::transform(layer.window, kernel.begin(), &WindowAxis::size);
    addWeightAndBias(layer, layer.channels() / layer.size("groups"), kernel);
}

void dense(LayerRule& layer)
{
    layer.output.back() = layer.size("units");
    addWeightAndBias(layer, layer.channels(), {});
}

void lstm(LayerRule& layer)
{
    if (layer.spatialAxes() != 1)
        reject({},
               fmt::format("An LSTM reads a sequence, steps×features, but its input is {}.{}", formatShape(layer.input),
                           layer.spatialAxes() == 2 ? " Put a \"columns\" layer before it." : ""));
    const int steps = layer.input.front();
    const int units = layer.size("units");
    const int directions = layer.settings.flag("bidirectional") ? 2 : 1;
    const Initializer uniform{Initializer::Kind::Uniform, 1 / std::sqrt(units)};
    for (int direction = 0; direction < directions; ++direction) {
        const std::string suffix = direction == 0 ? "" : "_reverse";
        layer.tensors.push_back(
            {.name = "weight_ih" + suffix, .shape = {4 * units, layer.channels()}, .initializer = uniform});
        layer.tensors.push_back({.name = "weight_hh" + suffix, .shape = {4 * units, units}, .initializer = uniform});
        layer.tensors.push_back(
            {.name = "bias" + suffix, .shape = {4 * units}, .initializer = uniform, .doubledInPyTorch = true});
    }
    layer.output = layer.settings.flag("sequences") ? Shape{steps, directions * units} : Shape{directions * units};
    layer.formula = fmt::format("{0}4·{1}·({2} + {1} + 1)", directions == 2 ? "2·" : "", formatCount(units),
                                formatCount(layer.channels()));
    layer.macs = 4.0 * directions * steps * units * (1.0 * layer.channels() + units);
    layer.keptInside = 6.0 * directions * steps * units; // Four gates, the cell and the output.
}

void batchNorm(LayerRule& layer)
{
    if (layer.settings.flag("scale"))
        addPerChannel(layer, "weight", "scale", one);
    if (layer.settings.flag("center"))
        addPerChannel(layer, "bias", "shift", {});
    addPerChannel(layer, "running_mean", "mean", {}, TensorKind::Statistic);
    addPerChannel(layer, "running_var", "variance", one, TensorKind::Statistic);
}

void groupNorm(LayerRule& layer)
{
    requireGroupsDivide(layer, layer.channels(), "channel");
    layerNorm(layer);
}

void layerNorm(LayerRule& layer)
{
    addPerChannel(layer, "weight", "scale", one);
    addPerChannel(layer, "bias", "shift", {});
}

void elementwise(LayerRule&) {}

void prelu(LayerRule& layer)
{
    addPerChannel(layer, "weight", "slopes", {.scale = 0.25});
}

void softmax(LayerRule& layer)
{
    if (layer.channels() == 1)
        reject({}, "A softmax over one value always gives 1. Use a sigmoid, or give each class an output.");
}

void pool(LayerRule& layer)
{
    slideWindow(layer, "size");
    for (const WindowAxis& axis : layer.window) {
        const int lastStart = (axis.output() - 1) * axis.stride - axis.padding.before;
        if (axis.padding.before >= axis.size || lastStart >= axis.input)
            reject("padding", "With this much padding, a window would hold nothing but padding.",
                   Problem::Fix{"Pad with \"same\"", std::string("same")});
    }
    if (layer.settings.type() == "max_pool")
        layer.keptInside = volume(layer.output); // Each winner's position.
}

void globalPool(LayerRule& layer)
{
    requireSpatialAxes(layer);
    layer.output = {layer.channels()};
}

void flatten(LayerRule& layer)
{
    layer.output = {static_cast<int>(elementCount(layer.input))};
}

void columns(LayerRule& layer)
{
    if (layer.spatialAxes() != 2)
        reject({}, fmt::format("It cuts an image, height×width×channels, into columns, but its input is {}.",
                               formatShape(layer.input)));
    layer.output = {layer.input[1], layer.input[0] * layer.channels()};
}

Shape merged(const std::string& merge, const std::vector<Shape>& branches)
{
    if (branches.empty())
        reject({}, "It has no branches.");
    const auto widest = std::ranges::max_element(branches, {}, &Shape::size);
    const auto samePositions = [&](const Shape& shape) {
        return std::equal(shape.begin(), shape.end() - 1, widest->begin(), widest->end() - 1);
    };
    std::int64_t channels = 0;
    for (auto branch = branches.begin(); branch != branches.end(); ++branch) {
        channels += branch->back();
        const bool isGate = merge == "multiply" && *branch == Shape{widest->back()};
        if (merge == "concat" ? samePositions(*branch) : *branch == *widest || isGate)
            continue;
        const char* need = "Multiplying needs equal shapes, or one value for each channel.";
        if (merge != "multiply")
            need = samePositions(*branch) ? "Match their channels, as with a 1×1 convolution on the shortcut."
                                          : "Match their strides, pools and padding.";
        reject("merge", fmt::format("Branch {} gives {} and branch {} gives {}. {}", widest - branches.begin(),
                                    formatShape(*widest), branch - branches.begin(), formatShape(*branch), need));
    }
    Shape output = *widest;
    if (merge == "concat") // Past an int, analyse() refuses the size.
        output.back() = static_cast<int>(std::min<std::int64_t>(channels, std::numeric_limits<int>::max()));
    return output;
}

} // namespace rules
} // namespace strata
