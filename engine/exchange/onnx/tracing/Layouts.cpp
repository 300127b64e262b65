#include "exchange/onnx/tracing/Layouts.h"

#include "exchange/onnx/file/Array.h"
#include "layers/PlannedLayer.h"

#include <algorithm>

namespace strata::onnx {
namespace {

[[noreturn]] void refuseMixing()
{
    throw InputError("It mixes the samples of a batch, which no layer does.");
}

/// Where the samples lie once the flow has been reshaped to `dims`.
BatchPlace batchAmong(const Flow& x, const Dims& dims)
{
    if (x.batch.samples == 1)
        return {};
    const std::int64_t apart = x.batch.inner * stridesOf(x.dims())[x.batch.axis];
    const Dims strides = stridesOf(dims);
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        if (apart % strides[axis] == 0 && dims[axis] * strides[axis] % (apart * x.batch.samples) == 0)
            return {x.batch.samples, axis, apart / strides[axis]};
    }
    refuseMixing();
}

/// The axes that "columns" makes of an image.
View columnsOf(const Shape& image)
{
    const View stored = plainView(asDims(image));
    return {stored[1], joined({stored[0], stored[2]})};
}

/// The layer that has a name for this way of moving values, if there is one.
std::optional<Settings> namedMove(const Shape& from, const Axis& order, const Shape& to)
{
    const int channels = from.back();
    const std::int64_t count = elementCount(from);
    const bool keepsOrder = order == plainAxis(count);
    if (to.size() == 1 && keepsOrder)
        return settingsOf("flatten");
    if (to.size() == 1 && order == joined(channelsFirst(from)))
        return settingsOf("flatten").set("order", std::string("channels_first"));
    if (from.size() == 3 && to == Shape{from[1], from[0] * channels} && order == joined(columnsOf(from)))
        return settingsOf("columns");
    if (keepsOrder && from.size() > 2 && to.size() == 2 && to.back() == channels)
        return settingsOf("tokens").set("positions", false);
    if (keepsOrder)
        return settingsOf("reshape").set("shape", to);

    const std::int64_t groups = order.back().size;
    const std::int64_t each = channels / groups;
    if (to == from && channels % groups == 0 &&
        order == joined({plainAxis(count / channels, channels), plainAxis(each), plainAxis(groups, each)}))
        return settingsOf("shuffle").set("groups", groups);
    return {};
}

Shape shapeWhenStored(Axis runs)
{
    std::ranges::sort(runs, std::greater(), &Run::stride);
    return asShape(sizesOfRuns(runs));
}

/// Parts the order into the axes of a transpose, so that it needs no reshape before it, or else none after it.
Axis transposedAxes(const Shape& from, const Axis& order, const Shape& to)
{
    if (Axis runs = parted(order, from); shapeWhenStored(runs) == from)
        return runs;
    Axis runs;
    for (const Axis& axis : reshaped({order}, asDims(to)).value_or(View{order}))
        runs.insert(runs.end(), axis.begin(), axis.end());
    return runs.size() > maxAxes ? order : runs;
}

/// What the flow's step has besides `axis`, in the step's own axes as far as they remain.
View axesBeside(Steps& steps, const Flow& x, std::size_t axis)
{
    View others = x.view;
    others[axis].clear();
    const Axis runs = parted(inStoredOrder(others), steps.shapeOf(x));
    View axes(runs.size());
    std::ranges::transform(runs, axes.begin(), [](const Run& run) { return Axis{run}; });
    return axes;
}

} // namespace

Flow reshaped(Steps& steps, Flow x, const Dims& dims)
{
    const BatchPlace batch = batchAmong(x, dims);
    Dims sample = dims;
    if (batch.samples > 1)
        sample[batch.axis] /= batch.samples;
    if (!reshaped(x.view, sample)) {
        View axes = x.view;
        std::erase(axes, Axis());
        x = storedAs(steps, x, axes);
    }
    return {x.step, *reshaped(x.view, sample), batch};
}

Flow transposed(const Flow& x, const Dims& order)
{
    Flow y = x;
    for (std::size_t axis = 0; axis < order.size(); ++axis) {
        const auto from = static_cast<std::size_t>(order[axis]);
        y.view[axis] = x.view[from];
        if (x.batch.samples > 1 && from == x.batch.axis)
            y.batch.axis = axis;
    }
    return y;
}

Flow withRank(Flow x, std::size_t rank)
{
    const std::size_t missing = rank - std::min(rank, x.view.size());
    x.view.insert(x.view.begin(), missing, Axis());
    x.batch.axis += x.batch.samples > 1 ? missing : 0;
    return x;
}

void requireWithinSample(const Flow& x, std::size_t axis)
{
    if (x.batch.samples > 1 && x.batch.axis == axis)
        refuseMixing();
}

int beforeReshaping(Steps& steps, int step)
{
    const auto onlyReshapes = [](const Step& layer) {
        return layer.kind == "reshape" || (layer.kind == "tokens" && layer.tensors.empty()) ||
               (layer.kind == "flatten" && layer.settings->isInitial("order"));
    };
    while (onlyReshapes(steps[step]))
        step = steps[step].input();
    return step;
}

int withShape(Steps& steps, int step, const Shape& shape)
{
    return reordered(steps, step, plainAxis(elementCount(shape)), shape);
}

int reordered(Steps& steps, int step, const Axis& order, const Shape& shape)
{
    const bool keepsOrder = order == plainAxis(elementCount(shape));
    if (keepsOrder && steps[step].output != shape)
        step = beforeReshaping(steps, step);
    const Shape& from = steps[step].output;
    if (keepsOrder && from == shape)
        return step;
    if (const std::optional<Settings> move = namedMove(from, order, shape))
        return steps.add({step}, *move);

    const Axis runs = transposedAxes(from, order, shape);
    std::vector<int> permutation(runs.size());
    std::ranges::transform(runs, permutation.begin(), [&](const Run& run) {
        return static_cast<int>(
            std::ranges::count_if(runs, [&](const Run& other) { return other.stride > run.stride; }));
    });
    step = withShape(steps, step, shapeWhenStored(runs));
    return withShape(steps, steps.add({step}, settingsOf("transpose").set("order", permutation)), shape);
}

Flow storedAs(Steps& steps, Flow x, const View& axes)
{
    const Axis order = joined(axes);
    x.step = reordered(steps, x.step, order, axes.empty() ? Shape{1} : asShape(dimsOf(axes)));
    x.view = restored(x.view, order);
    return x;
}

Flow channelled(Steps& steps, const Flow& x, std::size_t axis)
{
    requireWithinSample(x, axis);
    const bool isList = x.view.size() == 2 && x.view[1 - axis].empty();
    if (!isList && x.view[axis] == plainAxis(steps.channelsOf(x)))
        return x;
    View axes = axesBeside(steps, x, axis);
    axes.push_back(x.view[axis]);
    return storedAs(steps, x, axes);
}

Flow channelledInAnyOrder(Steps& steps, const Flow& x, std::size_t axis)
{
    requireWithinSample(x, axis);
    const Shape& shape = steps.shapeOf(x);
    const Axis runs = inStoredOrder({x.view[axis]});
    if (sizeOf(runs) > shape.back()) {
        if (sizeOf(runs) == elementCount(shape) && x.view[axis] != joined(channelsFirst(shape)))
            return storedAs(steps, x, {runs});
        if (shape.size() == 3 && shape[1] > 1 && runs == columnsOf(shape).back())
            return storedAs(steps, x, columnsOf(shape));
    }
    return channelled(steps, x, axis);
}

Isolated isolated(Steps& steps, const Flow& x, std::size_t axis)
{
    requireWithinSample(x, axis);
    const Shape& shape = steps.shapeOf(x);
    const Axis& own = x.view[axis];
    if (own == plainAxis(shape.back()))
        return {x, static_cast<int>(shape.size()) - 1, 1};
    if (own.empty() && shape.front() == 1)
        return {x, 0, elementCount(shape)};
    if (const auto covered = coveredAxes({own}, shape); own.size() == 1 && covered && covered->size() == 1)
        return {x, covered->front(), own.front().stride};

    View axes = axesBeside(steps, x, axis);
    const std::int64_t slowest = own.empty() ? elementCount(shape) : std::ranges::max(own, {}, &Run::stride).stride;
    const auto stored = std::ranges::count_if(axes, [&](const Axis& other) { return other.front().stride > slowest; });
    axes.insert(axes.begin() + stored, own);
    return {storedAs(steps, x, axes), static_cast<int>(stored), stridesOf(dimsOf(axes))[stored]};
}

} // namespace strata::onnx
