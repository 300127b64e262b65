#include "exchange/onnx/operators/Operators.h"
#include "exchange/onnx/tracing/Axes.h"
#include "exchange/onnx/tracing/Broadcasting.h"
#include "exchange/onnx/tracing/Idioms.h"
#include "exchange/onnx/tracing/Images.h"
#include "exchange/onnx/tracing/Layouts.h"
#include "exchange/onnx/tracing/Tracer.h"

#include <algorithm>

namespace strata::onnx {
namespace {

Operand reshape(Call& call)
{
    return reshaped(call.steps, call.flow(0), reshapedDims(call));
}

Operand transpose(Call& call)
{
    const Flow y = transposed(call.flow(0), permutationOf(call));
    // Patches become a sequence at once, and not anew in each unit that reads them as one.
    const Step& step = call.steps[y.step];
    const int channels = step.output.back();
    const Shape sequence{static_cast<int>(elementCount(step.output) / channels), channels};
    const bool linesUp =
        (step.kind == "conv" || step.kind == "bias") && step.output.size() > 2 && y.view == channelsLast(sequence);
    return linesUp ? Flow{withShape(call.steps, y.step, sequence), y.view, y.batch} : y;
}

Operand cast(Call& call)
{
    if (!isFloating(static_cast<ElementType>(call.node.integer("to"))))
        throw InputError("It turns a layer's output into whole numbers.");
    return call.operand(0);
}

Operand expand(Call& call)
{
    Dims dims = broadcastDims(call.dims(0), call.integers(1));
    const Flow x = withRank(call.flow(0), dims.size());
    if (x.batch.samples > 1)
        dims[x.batch.axis] /= x.batch.samples;
    return expanded(call.steps, x, dims);
}

Flow paddedAlong(Steps& steps, const Flow& x, std::size_t axis, Padding padding, const std::string& mode)
{
    auto [y, stored, stride] = isolated(steps, x, axis);
    const Shape& before = steps.shapeOf(y);
    Shape after = before;
    after[stored] += padding.before + padding.after;
    // The layer pads up to three axes before the channels. Any other is made the middle one of three.
    const bool isSpatial = stored + 1 < std::ssize(before) && before.size() <= 4;
    const Shape shape =
        isSpatial ? before : asShape({elementCount(before) / before[stored] / stride, before[stored], stride});
    std::vector<Padding> paddings(shape.size() - 1);
    paddings[isSpatial ? stored : 1] = padding;
    y.step = withShape(steps, padded(steps, withShape(steps, y.step, shape), paddings, mode), after);
    y.view = resized(y.view, axis, {after[stored], stride});
    return y;
}

Operand pad(Call& call)
{
    Steps& steps = call.steps;
    const std::vector<Padding> paddings = paddingsOf(call);
    std::string mode = call.node.get<std::string>("mode", "constant");
    double filling = mode == "constant" ? call.number(2, "value", 0) : 0;
    if (filling < -1e30 && call.tracer.leadsOnlyTo(call.node, "MaxPool")) { // A copy of the edge never wins either.
        mode = "edge";
        filling = 0;
    }
    Flow x = call.flow(0);
    x.step = filling == 0 ? x.step : rescaled(steps, x.step, 1, -filling);
    for (std::size_t axis = 0; axis < paddings.size(); ++axis) {
        const auto [before, after] = paddings[axis];
        const std::int64_t end = x.dims()[axis] + std::min(after, 0);
        if (end + std::min(before, 0) < 1)
            throw InputError("It would leave no values.");
        x = *call.slice(x, static_cast<std::int64_t>(axis), std::max(-before, 0), end).flow;
        if (before > 0 || after > 0)
            x = paddedAlong(steps, x, axis, {std::max(before, 0), std::max(after, 0)},
                            mode == "constant" ? "zeros" : mode);
    }
    x.step = filling == 0 ? x.step : rescaled(steps, x.step, 1, filling);
    return x;
}

/// Puts the constant before the sequence as the class token of a "tokens" layer, if it is one step of that.
std::optional<Flow> withClassToken(Steps& steps, const Array& token, const Isolated& along, std::size_t axis)
{
    const Shape& sequence = steps.shapeOf(along.x);
    if (sequence.size() != 2 || along.stored != 0 || token.dims[axis] != 1)
        return {};
    const Tensor values{{sequence.back()}, valuesAsStored(token, resized(along.x.view, axis, {1, along.stride}))};
    const int image = beforeReshaping(steps, along.x.step);
    const bool keepsChannels = steps[image].output.size() > 1 && steps[image].output.back() == sequence.back();
    const Settings settings =
        settingsOf("tokens").set("class_token", true).set("positions", false).set("frozen", !token.learned);
    return Flow{steps.add({keepsChannels ? image : along.x.step}, settings, {{"class_token", values}}),
                resized(along.x.view, axis, {sequence.front() + 1, along.stride}), along.x.batch};
}

Operand concat(Call& call)
{
    Steps& steps = call.steps;
    const Dims dims = concatenatedDims(call);
    const std::size_t axis = axisAmong(call.node.integer("axis"), dims.size());
    Operands parts = call.inputs;
    std::erase_if(parts, [&](const Operand& part) { return part.dims()[axis] == 0; });
    if (parts.size() == 1 || countOf(dims) == 0)
        return parts.front();

    // They are stored as the longest is.
    const Flow longest =
        *std::ranges::max(parts, {}, [&](const Operand& part) { return part.flow ? part.dims()[axis] : 0; }).flow;
    const Isolated along = isolated(steps, longest, axis);
    if (parts.size() == 2 && parts.front().constant) {
        if (const std::optional<Flow> y =
                withClassToken(steps, sampleOf(*parts.front().constant, longest), along, axis))
            return *y;
    }
    std::vector<int> ends;
    for (const Operand& part : parts) {
        Layout layout{resized(along.x.view, axis, {part.dims()[axis], along.stride}), steps.shapeOf(along.x)};
        layout.shape[along.stored] = static_cast<int>(part.dims()[axis]);
        if (part.flow && commonBatch(longest, *part.flow) != longest.batch)
            throw InputError("Its inputs do not have their samples in the same places.");
        ends.push_back(part.flow ? conformed(steps, *part.flow, layout)
                                 : conformed(steps, sampleOf(*part.constant, longest), layout, along.x.step));
    }
    const bool joinsChannels = along.stored + 1 == std::ssize(steps.shapeOf(along.x));
    return Flow{steps.addMerge("concat", ends, joinsChannels ? -1 : along.stored),
                resized(along.x.view, axis, {dims[axis], along.stride}), longest.batch};
}

} // namespace

Operators rearrangingOperators()
{
    return {{"Reshape", reshape},     {"Flatten", reshape}, {"Squeeze", reshape}, {"Unsqueeze", reshape},
            {"Transpose", transpose}, {"Cast", cast},       {"Expand", expand},   {"Pad", pad},
            {"Concat", concat}};
}

} // namespace strata::onnx
