#include "exchange/onnx/tracing/Axes.h"
#include "exchange/onnx/tracing/Operators.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace strata::onnx {
namespace {

/// A constant that is broadcast against the flow: one number, or one for each channel.
std::vector<double> byChannel(Tracer& tracer, Flow& x, const Array& constant)
{
    if (constant.dims.size() > x.view.size())
        x.view.insert(x.view.begin(), constant.dims.size() - x.view.size(), {});
    if (constant.values.size() == 1)
        return constant.values;

    const int channels = tracer.channelsOf(x);
    View varying;
    auto axis = x.view.end() - std::ssize(constant.dims);
    for (const std::int64_t size : constant.dims) {
        if (size != 1 && (size != sizeOf(*axis) || !isWithinChannels(*axis, channels)))
            throw InputError("Its constant of {} varies over more than the channels of its input, {}.",
                             formatDims(constant.dims), formatDims(dimsOf(x.view)));
        varying.push_back(size == 1 ? Axis() : *axis);
        ++axis;
    }
    const Axis all = joined(varying);
    std::vector<double> numbers(channels);
    for (int channel = 0; channel < channels; ++channel)
        numbers[channel] = constant.values[indexOf(all, channel)];
    return numbers;
}

Flow withConstant(Tracer& tracer)
{
    const std::string& op = tracer.node().op;
    const bool constantFirst = !tracer.isFlow(0);
    if (constantFirst && op == "Div")
        throw InputError("It divides by a layer's output.");
    Flow x = tracer.pendingFlow(constantFirst ? 1 : 0);
    Affine affine{{}, {}};
    for (const double number : byChannel(tracer, x, tracer.constant(constantFirst ? 0 : 1))) {
        const bool multiplies = op == "Mul" || op == "Div";
        const double sign = op == "Sub" ? -1 : 1;
        if (multiplies)
            affine.scale.push_back(op == "Mul" ? number : 1 / number);
        else
            affine.scale.push_back(constantFirst ? sign : 1);
        affine.shift.push_back(multiplies ? 0 : constantFirst ? number : sign * number);
    }
    return tracer.scaled(std::move(x), affine);
}

[[noreturn]] void refuseMerge(const Flow& one, const Flow& other)
{
    throw InputError("Its inputs, of {} and {}, are not laid out alike.", formatDims(dimsOf(one.view)),
                     formatDims(dimsOf(other.view)));
}

Flow sum(Tracer& tracer)
{
    const Node& node = tracer.node();
    if (node.inputs.size() == 2 && !(tracer.isFlow(0) && tracer.isFlow(1)))
        return withConstant(tracer);
    const Flow first = tracer.flow(0);
    std::vector steps{first.step};
    for (std::size_t input = 1; input < node.inputs.size(); ++input) {
        const Flow x = node.op == "Sub" ? tracer.settled(tracer.scaled(tracer.pendingFlow(input), {{-1}, {0}}))
                                        : tracer.flow(input);
        if (x.view != first.view)
            refuseMerge(first, x);
        steps.push_back(x.step);
    }
    return steps.size() == 1 ? first : Flow{.step = tracer.steps().addMerge("add", steps), .view = first.view};
}

/// x · sigmoid(x), x · hard_sigmoid(x) and x · (1 + erf(x / √2)) are each one layer.
std::optional<Flow> selfGated(Tracer& tracer, const Flow& x, const Flow& gate)
{
    static const std::map<std::string, std::string> layers{
        {"sigmoid", "silu"}, {"hard_sigmoid", "hard_swish"}, {"Erf", "gelu"}};
    const auto layer = layers.find(tracer.steps()[gate.step].kind);
    if (layer == layers.end() || tracer.steps()[gate.step].fork != x.step || gate.view != x.view)
        return {};
    const bool isGelu = layer->second == "gelu";
    const double factor = x.pending.scale.front();
    const double gateFactor = gate.pending.scale.front();
    if (!x.pending.is(factor, 0) || !gate.pending.is(gateFactor, isGelu ? gateFactor : 0))
        return {};
    return tracer.scaled(tracer.through(x, settingsOf(layer->second)), {{factor * gateFactor * (isGelu ? 2 : 1)}, {0}});
}

Flow product(Tracer& tracer)
{
    if (!tracer.isFlow(0) || !tracer.isFlow(1))
        return withConstant(tracer);
    for (const int first : {0, 1}) {
        if (std::optional<Flow> y = selfGated(tracer, tracer.pendingFlow(first), tracer.pendingFlow(1 - first)))
            return *y;
    }
    std::vector sides{tracer.flow(0), tracer.flow(1)};
    const auto size = [&](const Flow& x) {
        return std::pair(elementCount(tracer.shapeOf(x)), tracer.shapeOf(x).size());
    };
    const Flow& large = size(sides[0]) < size(sides[1]) ? sides[1] : sides[0];
    Flow& small = size(sides[0]) < size(sides[1]) ? sides[0] : sides[1];
    if (small.view != large.view) {
        if (small.view.size() < large.view.size())
            small.view.insert(small.view.begin(), large.view.size() - small.view.size(), {});
        if (small.view != withoutPositions(large.view, tracer.shapeOf(large)))
            refuseMerge(large, small);
        if (tracer.shapeOf(small).size() > 1)
            small = tracer.through(small, settingsOf("flatten"));
    }
    return {.step = tracer.steps().addMerge("multiply", {sides[0].step, sides[1].step}), .view = large.view};
}

Flow concat(Tracer& tracer)
{
    std::vector<Flow> parts;
    std::vector<int> steps(tracer.node().inputs.size());
    for (std::size_t input = 0; input < steps.size(); ++input)
        steps[input] = parts.emplace_back(tracer.flow(input)).step;
    const Flow& first = parts.front();
    const std::size_t axis = axisAmong(tracer.node().integer("axis"), first.view.size());
    const auto positions = [&](const Flow& x) { return withChannels(x.view, axis, tracer.channelsOf(x), 1); };
    for (const Flow& part : parts) {
        if (axis >= part.view.size() || part.view[axis] != plainAxis(tracer.channelsOf(part)))
            throw InputError("It joins its inputs along another axis than their channels.");
        if (positions(part) != positions(first))
            refuseMerge(first, part);
    }
    Flow y{.step = tracer.steps().addMerge("concat", steps), .exclusive = parts.size() > 1 || first.exclusive};
    y.view = withChannels(positions(first), axis, 1, tracer.channelsOf(y));
    return y;
}

Flow activation(Tracer& tracer)
{
    static const std::map<std::string, std::string> layers{{"Relu", "relu"},
                                                           {"Sigmoid", "sigmoid"},
                                                           {"Tanh", "tanh"},
                                                           {"HardSwish", "hard_swish"},
                                                           {"LeakyRelu", "leaky_relu"},
                                                           {"Gelu", "gelu"}};
    const Node& node = tracer.node();
    Settings settings = settingsOf(layers.at(node.op));
    if (node.op == "LeakyRelu")
        settings.set("slope", asTyped(node.get("alpha", 0.01F)));
    if (node.get<std::string>("approximate", "none") != "none")
        throw InputError("It is the approximation by tanh, and Strata's gelu is the exact one.");
    return tracer.through(tracer.flow(0), settings);
}

Flow hardSigmoid(Tracer& tracer)
{
    const Affine inner{{6.0 * tracer.node().get("alpha", 0.2F)}, {6.0 * tracer.node().get("beta", 0.5F) - 3}};
    const Flow x = inner.is(1, 0) ? tracer.flow(0) : tracer.settled(tracer.scaled(tracer.pendingFlow(0), inner));
    return tracer.through(x, settingsOf("hard_sigmoid"));
}

Flow clip(Tracer& tracer)
{
    const auto bound = [&](std::size_t input, const std::string& attribute, float absent) {
        return tracer.has(input) ? tracer.constant(input).number() : tracer.node().get(attribute, absent);
    };
    const double low = bound(1, "min", -INFINITY);
    const double high = bound(2, "max", INFINITY);
    if (low != 0 || (high != 6 && !(high > 1e38)))
        throw InputError("It clips from {:g} to {:g}, and Strata has only relu and relu6.", low, high);
    if (const Flow x = tracer.pendingFlow(0); high == 6 && x.pending.is(1, 3))
        return tracer.scaled(tracer.through(x, settingsOf("hard_sigmoid")), {{6}, {0}});
    return tracer.through(tracer.flow(0), settingsOf(high == 6 ? "relu6" : "relu"));
}

Flow prelu(Tracer& tracer)
{
    Flow x = tracer.flow(0);
    const Array slopes = tracer.constant(1);
    std::vector<double> numbers = byChannel(tracer, x, slopes);
    numbers.resize(tracer.channelsOf(x), numbers.front());
    const Tensor weight{{tracer.channelsOf(x)}, {numbers.begin(), numbers.end()}};
    return tracer.through(x, settingsOf("prelu"), {{"weight", weight}}, slopes.origin);
}

Flow errorFunction(Tracer& tracer)
{
    const Flow x = tracer.pendingFlow(0);
    if (!x.pending.is(1 / std::numbers::sqrt2, 0))
        throw InputError("Strata takes this operator only as part of a GELU.");
    return {.step = tracer.steps().addPartial(x.step, "Erf"), .view = x.view};
}

Flow softmax(Tracer& tracer)
{
    const Flow x = tracer.flow(0);
    // Before opset 13, it went over all the axes from the given one on.
    const bool joins = tracer.opset() < 13;
    const auto axis = x.view.begin() + axisAmong(tracer.node().integer("axis", joins ? 1 : -1), x.view.size());
    const Axis covered = joined(View(axis, joins ? x.view.end() : axis + 1));
    if (tracer.node().op == "Softmax" && spansChannels(covered, tracer.channelsOf(x)))
        return tracer.through(x, settingsOf("softmax"));
    return {.step = tracer.steps().addPartial(x.step, tracer.node().op), .view = x.view};
}

} // namespace

Operators arithmeticOperators()
{
    return {{"Add", sum},
            {"Sub", sum},
            {"Sum", sum},
            {"Mul", product},
            {"Div", withConstant},
            {"Concat", concat},
            {"Relu", activation},
            {"Sigmoid", activation},
            {"Tanh", activation},
            {"HardSwish", activation},
            {"LeakyRelu", activation},
            {"Gelu", activation},
            {"HardSigmoid", hardSigmoid},
            {"Clip", clip},
            {"PRelu", prelu},
            {"Erf", errorFunction},
            {"Softmax", softmax},
            {"LogSoftmax", softmax}};
}

} // namespace strata::onnx
