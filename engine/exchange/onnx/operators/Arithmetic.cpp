#include "exchange/onnx/operators/Operators.h"
#include "exchange/onnx/tracing/Broadcasting.h"
#include "exchange/onnx/tracing/Idioms.h"
#include "exchange/onnx/tracing/Layouts.h"

#include <algorithm>
#include <cmath>

namespace strata::onnx {
namespace {

enum class Combine { Add, Multiply };

int merged(Steps& steps, Combine how, int one, int other)
{
    return how == Combine::Add ? steps.addMerge("add", {one, other}) : multiplied(steps, one, other);
}

/// Adds the constant as the "positions" of a "tokens" layer, if it has a vector for each step of a sequence.
std::optional<Flow> withPositions(Steps& steps, Flow x, const Array& constant)
{
    const int channels = steps.channelsOf(x);
    const Shape sequence{static_cast<int>(elementCount(steps.shapeOf(x)) / channels), channels};
    View axes = x.view;
    std::erase(axes, Axis());
    const bool isScores = steps[peeled(steps, x.step).step].kind == "matmul" || steps[x.step].merges("add");
    if (constant.dims != dimsOf(x.view) || axes.size() != 2 || std::ranges::count(axes, plainAxis(channels)) == 0 ||
        isScores)
        return {};

    const Step& before = steps[x.step];
    const bool extends = before.kind == "tokens" && !before.tensors.contains("positions");
    Tensors tensors = extends ? before.tensors : Tensors();
    const Settings settings =
        settingsOf("tokens").set("class_token", !tensors.empty()).set("frozen", tensors.empty() && isFixed(constant));
    tensors["positions"] = {sequence, valuesAsStored(constant, x.view)};
    x.step = steps.add({extends ? before.input() : x.step}, settings, std::move(tensors));
    return x;
}

Flow withConstant(Steps& steps, Combine how, Flow x, const Array& whole)
{
    x = withRank(x, whole.dims.size());
    const Array constant = sampleOf(whole, x);
    x = expanded(steps, x, broadcastDims(dimsOf(x.view), constant.dims));
    const bool adds = how == Combine::Add;
    if (!constant.learned && constant.isAll(adds ? 0 : 1))
        return x;
    const bool isLoneBias =
        adds && steps.channelsOf(x) == 1 && !whole.dims.empty() && steps[x.step].tensors.contains("weight");
    if (constant.values.size() == 1 && !isLoneBias) {
        x.step = rescaled(steps, x.step, adds ? 1 : constant.number(), adds ? constant.number() : 0);
        return x;
    }
    if (std::optional<Tensor> numbers = byChannel(steps, x, constant)) {
        // What is done to the input before any weight is its preprocessing, which training must leave alone.
        const bool frozen = !constant.learned || !steps[x.step].hasLearned;
        return steps.through(x, settingsOf(adds ? "bias" : "scale").set("frozen", frozen),
                             {{adds ? "bias" : "weight", std::move(*numbers)}}, constant.origin);
    }
    if (const std::optional<Flow> y = adds ? withPositions(steps, x, constant) : std::nullopt)
        return *y;
    x.step = merged(steps, how, x.step, conformed(steps, constant, {x.view, steps.shapeOf(x)}, x.step));
    return x;
}

/// The result is stored as the earlier input is, so that a branch undoes its own rearranging and a shortcut is empty.
Flow ofFlows(Steps& steps, Combine how, Flow one, Flow other)
{
    one = withRank(one, other.view.size());
    other = withRank(other, one.view.size());
    const BatchPlace batch = commonBatch(one, other);
    const Dims dims = broadcastDims(dimsOf(one.view), dimsOf(other.view));
    one = withRank(beforeExpanding(steps, one), dims.size());
    other = withRank(beforeExpanding(steps, other), dims.size());
    const bool followsOther = dimsOf(other.view) == dims && (dimsOf(one.view) != dims || other.step < one.step);
    if (!followsOther)
        one = expanded(steps, one, dims);

    const Flow& leader = followsOther ? other : one;
    const Layout layout{leader.view, steps.shapeOf(leader)};
    const int first = conformed(steps, one, layout);
    return {merged(steps, how, first, conformed(steps, other, layout)), layout.view, batch};
}

Operand combine(const Call& call, Combine how, const Operand& one, const Operand& other)
{
    if (countOf(broadcastDims(one.dims(), other.dims())) == 0)
        throw InputError("One of its inputs is empty.");
    if (one.flow && other.flow)
        return ofFlows(call.steps, how, *one.flow, *other.flow);
    if (!one.flow && !other.flow)
        return call.run(how == Combine::Add ? "Add" : "Mul", {one, other});
    return withConstant(call.steps, how, one.flow ? *one.flow : *other.flow,
                        one.flow ? *other.constant : *one.constant);
}

/// Applies a function of each value, before any Expand, where it has less to do.
Operand beforeRepeating(const Call& call, const std::string& op, const Operand& x)
{
    if (!x.flow)
        return call.run(op, {x});
    return call.run("Expand", {call.run(op, {beforeExpanding(call.steps, *x.flow)}), integerArray(x.dims())});
}

Operand sum(Call& call)
{
    Operand total = call.operand(0);
    for (std::size_t input = 1; input < call.inputs.size(); ++input)
        total = combine(call, Combine::Add, total, call.operand(input));
    return total;
}

Operand difference(Call& call)
{
    return combine(call, Combine::Add, call.operand(0), beforeRepeating(call, "Neg", call.operand(1)));
}

Operand product(Call& call)
{
    return combine(call, Combine::Multiply, call.operand(0), call.operand(1));
}

Operand quotient(Call& call)
{
    if (!call.isFlow(1) && call.constant(1).whole)
        throw InputError("It divides whole numbers, and no layer rounds.");
    return combine(call, Combine::Multiply, call.operand(0), beforeRepeating(call, "Reciprocal", call.operand(1)));
}

/// max(a, b) is a + relu(b − a), and min(a, b) is a − relu(a − b).
Operand extreme(Call& call)
{
    const bool isMax = call.node.op == "Max";
    Operand result = call.operand(0);
    for (std::size_t input = 1; input < call.inputs.size(); ++input) {
        Operand other = call.operand(input);
        if (!result.flow)
            std::swap(result, other);
        if (other.constant && other.constant->values.size() == 1 && other.dims().size() <= result.dims().size()) {
            result = call.run("Clip", {result, isMax ? other : Operand(), isMax ? Operand() : other});
            continue;
        }
        const Operand excess = call.run("Relu", {call.run("Sub", {isMax ? other : result, isMax ? result : other})});
        result = call.run(isMax ? "Add" : "Sub", {result, excess});
    }
    return result;
}

/// Keeps a layer's output where a fixed mask says so, and elsewhere gives a constant or another output.
Operand where(Call& call)
{
    const Operand mask = call.run("Cast", {call.constant(0)}, {{"to", std::int64_t{1}}});
    const Dims dims = broadcastDims(call.dims(0), broadcastDims(call.dims(1), call.dims(2)));
    if (const bool never = mask.constant->isAll(0); never || mask.constant->isAll(1))
        return call.run("Expand", {call.operand(never ? 2 : 1), integerArray(dims)});

    const auto share = [&](std::size_t input, const Operand& value) {
        const Operand zero = scalarArray(0);
        Array masked = *call.run("Where", {mask, input == 1 ? value : zero, input == 1 ? zero : value}).constant;
        masked.learned = value.constant->learned;
        masked.whole = false;
        return masked;
    };
    const auto part = [&](std::size_t input) -> Operand {
        const Operand& x = call.operand(input);
        if (!x.flow)
            return share(input, x);
        // In single precision, such a filling swallows whatever it is added to.
        const Operand& other = call.operand(3 - input);
        if (other.constant && std::ranges::all_of(other.constant->values, [](double value) { return value <= -1e9; }))
            return x;
        return call.run("Mul", {x, share(input, scalarArray(1))});
    };
    return call.run("Add", {part(1), part(2)});
}

/// PyTorch guards a softmax against rows that are masked throughout, and those are refused with their mask.
Operand isNan(Call& call)
{
    if (call.steps[call.flow(0).step].kind != "softmax")
        throw InputError("Strata takes this operator only after a softmax.");
    return Array{.values = {0}, .whole = true};
}

} // namespace

std::optional<Tensor> byChannel(Steps& steps, const Flow& x, const Array& constant)
{
    const int channels = steps.channelsOf(x);
    View varying;
    for (std::size_t axis = 0; axis < x.view.size(); ++axis) {
        if (constant.dims[axis] != 1)
            varying.push_back(x.view[axis]);
    }
    const Axis all = joined(varying);
    if (!isWithinChannels(all, channels) || sizeOf(all) != std::ssize(constant.values) ||
        std::ranges::any_of(constant.values, [](double value) { return std::isinf(value); }))
        return {};
    Tensor numbers = filledTensor({channels}, 0);
    for (int channel = 0; channel < channels; ++channel)
        numbers.values[channel] = static_cast<float>(constant.values[indexOf(all, channel)]);
    return numbers;
}

Operators arithmeticOperators()
{
    return {{"Add", sum},     {"Sum", sum},     {"Sub", difference}, {"Mul", product}, {"Div", quotient},
            {"Max", extreme}, {"Min", extreme}, {"Where", where},    {"IsNaN", isNan}};
}

} // namespace strata::onnx
