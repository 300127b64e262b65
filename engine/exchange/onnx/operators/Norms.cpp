#include "exchange/onnx/operators/Operators.h"
#include "exchange/onnx/tracing/Axes.h"
#include "exchange/onnx/tracing/Idioms.h"
#include "exchange/onnx/tracing/Layouts.h"

#include <algorithm>

namespace strata::onnx {
namespace {

double epsilonOf(const Call& call)
{
    return asTyped(call.node.get("epsilon", 1e-5F));
}

Operand overDeviation(const Call& call, const Operand& x, const Operand& variance)
{
    return call.run("Div", {x, call.run("Sqrt", {call.run("Add", {variance, scalarArray(epsilonOf(call))})})});
}

Operand overRootMeanSquare(const Call& call, const Operand& x, const Dims& axes)
{
    return overDeviation(call, x, call.run("ReduceMean", {call.run("Mul", {x, x})}, {{"axes", axes}}));
}

Operand standardised(const Call& call, const Operand& x, const Dims& axes)
{
    return overRootMeanSquare(call, call.run("Sub", {x, call.run("ReduceMean", {x}, {{"axes", axes}})}), axes);
}

/// An input with a number for each channel, or for each group of them, shaped to be broadcast along axis 1.
Operand alongChannels(const Call& call, std::size_t input)
{
    const Dims dims = call.dims(0);
    const Array& given = call.constant(input);
    const std::int64_t channels = dims[axisAmong(1, dims.size())];
    const std::int64_t count = std::ssize(given.values);
    if (count == 0 || channels % count != 0)
        throw InputError("It has {} factors or offsets for {} channels.", count, channels);
    Array numbers = strided(given, {count, channels / count}, {1, 0});
    numbers.dims.assign(dims.size() - 1, 1);
    numbers.dims.front() = channels;
    return numbers;
}

Operand scaledAndShifted(const Call& call, const Operand& x)
{
    return call.run("Add", {call.run("Mul", {x, alongChannels(call, 1)}), alongChannels(call, 2)});
}

Operand batchNorm(Call& call)
{
    const Node& node = call.node;
    const bool measures = node.integer("training_mode") != 0 || node.outputs.size() > 1;
    if (!call.isFlow(0)) { // A network without norms standardises its weights in this way.
        Dims axes = axesFrom(0, call.dims(0).size());
        std::erase(axes, 1);
        if (measures)
            return scaledAndShifted(call, standardised(call, call.operand(0), axes));
        const Operand centred = call.run("Sub", {call.operand(0), alongChannels(call, 3)});
        return scaledAndShifted(call, overDeviation(call, centred, alongChannels(call, 4)));
    }
    if (measures)
        throw InputError("It normalises by the batch. Export the model in evaluation mode.");
    const Flow x = channelled(call.steps, call.flow(0), axisAmong(1, call.dims(0).size()));
    Tensors tensors;
    for (const char* role : {"weight", "bias", "running_mean", "running_var"}) {
        Tensor tensor = call.constant(tensors.size() + 1).tensor();
        tensors[role] = std::move(tensor);
    }
    const double decay = std::clamp(asTyped(node.get("momentum", 0.9F)), 0.0, 1.0);
    const Settings settings = settingsOf("batch_norm").set("epsilon", epsilonOf(call)).set("decay", decay);
    return call.steps.through(x, settings, std::move(tensors), call.constant(1).origin);
}

/// Standardises all the axes from `first` on together, with a layer that neither scales nor shifts yet.
Operand layerNormFrom(const Call& call, const Operand& x, std::size_t first)
{
    const Dims dims = x.dims();
    if (!x.flow)
        return standardised(call, x, axesFrom(first, dims.size()));
    Dims rows(dims.begin(), dims.begin() + first);
    rows.push_back(countOf(dims) / countOf(rows));
    Flow y = channelled(call.steps, reshaped(call.steps, *x.flow, rows), first);
    y.step = addPlainNorm(call.steps, y.step, settingsOf("layer_norm"), epsilonOf(call));
    return call.reshape(y, dims);
}

/// The norm is known by the weight that will be fused into it.
void nameAfterWeight(const Call& call, const Operand& norm)
{
    if (norm.flow && !call.isFlow(1))
        call.steps.setOrigin(norm.flow->step, call.constant(1).origin);
}

std::size_t firstNormalisedAxis(const Call& call)
{
    return axisAmong(call.node.integer("axis", -1), call.dims(0).size());
}

Operand layerNorm(Call& call)
{
    const Operand plain = layerNormFrom(call, call.operand(0), firstNormalisedAxis(call));
    nameAfterWeight(call, plain);
    const Operand scaled = call.run("Mul", {plain, call.operand(1)});
    return call.has(2) ? call.run("Add", {scaled, call.operand(2)}) : scaled;
}

Operand rmsNorm(Call& call)
{
    const Dims axes = axesFrom(firstNormalisedAxis(call), call.dims(0).size());
    return call.run("Mul", {overRootMeanSquare(call, call.operand(0), axes), call.operand(1)});
}

/// Also InstanceNormalization, whose second axis is the groups: PyTorch reshapes a group norm into one of those.
Operand groupNorm(Call& call)
{
    Steps& steps = call.steps;
    const Dims dims = call.dims(0);
    const std::int64_t listed = dims[axisAmong(1, dims.size())];
    const std::int64_t groups = call.node.integer("num_groups", listed);
    if (groups < 1 || listed % groups != 0 || countOf(dims) == 0)
        throw InputError("Its {} channels cannot be split into {} equal groups.", listed, groups);
    if (!call.isFlow(0) || !call.flow(0).view.front().empty()) {
        const Operand rows = call.reshape(call.operand(0), {dims[0], groups, countOf(dims) / dims[0] / groups});
        return scaledAndShifted(call, call.reshape(layerNormFrom(call, rows, 2), dims));
    }

    Flow x = call.flow(0);
    for (std::size_t axis = 1; axis < dims.size(); ++axis)
        requireWithinSample(x, axis);
    if (const int channels = steps.channelsOf(x);
        channels % listed != 0 || x.view[1] != plainAxis(listed, channels / listed))
        x = channelled(steps, x, 1);
    x.step = addPlainNorm(steps, x.step, settingsOf("group_norm").set("groups", groups), epsilonOf(call));
    nameAfterWeight(call, x);
    return scaledAndShifted(call, x);
}

} // namespace

Operators normOperators()
{
    return {{"BatchNormalization", batchNorm},
            {"LayerNormalization", layerNorm},
            {"RMSNormalization", rmsNorm},
            {"GroupNormalization", groupNorm},
            {"InstanceNormalization", groupNorm}};
}

} // namespace strata::onnx
