#include "exchange/onnx/operators/Operators.h"
#include "exchange/onnx/tracing/Axes.h"
#include "exchange/onnx/tracing/Broadcasting.h"
#include "exchange/onnx/tracing/Idioms.h"
#include "exchange/onnx/tracing/Layouts.h"
#include "exchange/onnx/tracing/Tracer.h"

#include <cmath>

namespace strata::onnx {
namespace {

const std::map<std::string, std::string>& plainActivations()
{
    static const std::map<std::string, std::string> layers{
        {"Relu", "relu"}, {"Sigmoid", "sigmoid"}, {"Tanh", "tanh"}, {"HardSwish", "hard_swish"}, {"Erf", "erf"},
        {"Exp", "exp"},   {"Abs", "abs"},         {"Mish", "mish"}, {"Softplus", "softplus"}};
    return layers;
}

Flow scaledFlow(Steps& steps, Flow x, double factor, double offset = 0)
{
    x.step = rescaled(steps, x.step, factor, offset);
    return x;
}

Operand plainActivation(Call& call)
{
    return call.steps.through(call.flow(0), settingsOf(plainActivations().at(call.node.op)));
}

Operand gelu(Call& call)
{
    const bool isExact = call.node.get<std::string>("approximate") != "tanh";
    return call.steps.through(call.flow(0), settingsOf(isExact ? "gelu" : "gelu_tanh"));
}

Operand leakyRelu(Call& call)
{
    return call.steps.through(call.flow(0),
                              settingsOf("leaky_relu").set("slope", asTyped(call.node.get("alpha", 0.01F))));
}

/// Also Selu and Celu, which scale it.
Operand elu(Call& call)
{
    const Node& node = call.node;
    const double alpha = asTyped(node.get("alpha", node.op == "Selu" ? 1.6732632F : 1.0F));
    const double width = node.op == "Celu" ? alpha : 1;
    const Flow y = call.steps.through(scaledFlow(call.steps, call.flow(0), 1 / width),
                                      settingsOf("elu").set("alpha", alpha / width));
    return scaledFlow(call.steps, y, node.op == "Selu" ? node.get("gamma", 1.050701F) : width);
}

Operand hardSigmoid(Call& call)
{
    const double offset = 6.0 * call.node.get("beta", 0.5F) - 3;
    const Flow x = scaledFlow(call.steps, call.flow(0), 6.0 * call.node.get("alpha", 0.2F), offset);
    return call.steps.through(x, settingsOf("hard_sigmoid"));
}

Operand negative(Call& call)
{
    return scaledFlow(call.steps, call.flow(0), -1);
}

Operand power(Call& call)
{
    const std::string& op = call.node.op;
    Flow x = call.flow(0);
    if (op == "Pow")
        x = withRank(x, call.dims(1).size());
    x.step = raised(call.steps, x.step, op == "Pow" ? call.constant(1).number() : op == "Sqrt" ? 0.5 : -1);
    return x;
}

Operand clip(Call& call)
{
    constexpr double unbounded = 1e38;
    Steps& steps = call.steps;
    const double low = call.number(1, "min", -INFINITY);
    const double high = call.number(2, "max", INFINITY);
    Flow x = call.flow(0);
    if (std::isnan(low + std::min(high, unbounded)) || low > high)
        throw InputError("It clips from {:g} to {:g}.", low, high);
    if (const Affine inner = peeled(steps, x.step); low == 0 && high == 6 && inner.factor == 1 && inner.offset == 3) {
        x.step = inner.step;
        return scaledFlow(steps, steps.through(x, settingsOf("hard_sigmoid")), 6);
    }
    if (low == 0 && high > 0 && high < unbounded)
        return scaledFlow(steps, steps.through(scaledFlow(steps, x, 6 / high), settingsOf("relu6")), high / 6);

    // Adding what lies beyond a bound leaves the values within it exact, however far the bound is.
    const auto beyond = [&](double bound, double side) {
        return steps.add({rescaled(steps, x.step, side, -side * bound)}, settingsOf("relu"));
    };
    if (low > -unbounded)
        x.step = low == 0 ? beyond(0, 1) : steps.addMerge("add", {x.step, beyond(low, -1)});
    if (high < unbounded)
        x.step = steps.addMerge("add", {x.step, rescaled(steps, beyond(high, 1), -1)});
    return x;
}

Operand prelu(Call& call)
{
    const Array& slopes = call.constant(1);
    const Flow x = call.flow(0);
    if (broadcastDims(x.dims(), slopes.dims) != x.dims())
        throw InputError("Its slopes, of {}, do not fit its input, {}.", formatDims(slopes.dims), formatDims(x.dims()));
    if (std::optional<Tensor> weight = byChannel(call.steps, x, sampleOf(slopes, x)))
        return call.steps.through(x, settingsOf("prelu"), {{"weight", std::move(*weight)}}, slopes.origin);
    const Operand below = call.run("Relu", {call.run("Neg", {x})});
    return call.run("Sub", {call.run("Relu", {x}), call.run("Mul", {below, slopes})});
}

Operand softmax(Call& call)
{
    const Dims axes = softmaxAxesOf(call);
    const Dims dims = call.dims(0);
    Dims joint = dims;
    joint.erase(joint.begin() + axes.front() + 1, joint.begin() + axes.back() + 1);
    joint[axes.front()] *= countOf(dims) / countOf(joint);
    const Flow x = reshaped(call.steps, call.flow(0), joint);
    if (joint[axes.front()] == 1)
        return scaledFlow(call.steps, call.flow(0), 0, 1);
    return call.reshape(call.steps.through(channelled(call.steps, x, axes.front()), settingsOf("softmax")), dims);
}

Operand logSoftmax(Call& call)
{
    if (!call.tracer.leadsOnlyTo(call.node, ""))
        throw InputError("Strata takes this operator only at the end of a model.");
    call.tracer.notes.emplace_back(
        "The LogSoftmax at the end is dropped. A model ends in raw scores: the loss applies it.");
    return call.flow(0);
}

Operand dropout(Call& call)
{
    if (!call.isFlow(0))
        return call.operand(0);
    return call.steps.through(call.flow(0), settingsOf("dropout").set("rate", asTyped(call.number(1, "ratio", 0.5F))));
}

} // namespace

Operators activationOperators()
{
    Operators operators{{"Gelu", gelu},   {"LeakyRelu", leakyRelu}, {"Elu", elu},        {"Selu", elu},
                        {"Celu", elu},    {"Neg", negative},        {"Pow", power},      {"HardSigmoid", hardSigmoid},
                        {"Sqrt", power},  {"Reciprocal", power},    {"Clip", clip},      {"LogSoftmax", logSoftmax},
                        {"PRelu", prelu}, {"Softmax", softmax},     {"Dropout", dropout}};
    for (const auto& [op, layer] : plainActivations())
        operators[op] = plainActivation;
    return operators;
}

} // namespace strata::onnx
