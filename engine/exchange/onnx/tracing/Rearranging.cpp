#include "exchange/onnx/tracing/Axes.h"
#include "exchange/onnx/tracing/Operators.h"

#include <algorithm>

namespace strata::onnx {
namespace {

/// A reshape needs a layer only where it makes a list or a sequence of what had more axes.
Flow reshape(Tracer& tracer)
{
    Flow x = tracer.pendingFlow(0);
    const Dims dims = reshapedDims(tracer.node(), dimsOf(x.view), tracer.integers(1));
    const std::optional<View> view = reshaped(x.view, dims);
    if (!view)
        throw InputError("Reshaping {} to {} cuts across channels and positions.", formatDims(dimsOf(x.view)),
                         formatDims(dims));
    x.view = *view;

    const Shape shape = tracer.shapeOf(x);
    const View flat = channelsLast(tracer.batch(), {static_cast<int>(elementCount(shape))});
    if (shape.size() > 1 && view->size() == 2 && view->front() == flat.front()) {
        if (*view == flat || view != reshaped(channelsFirst(tracer.batch(), shape), dims))
            return tracer.through(tracer.settled(x), settingsOf("flatten"));
        x.view = flat;
        return tracer.through(tracer.settled(x), settingsOf("flatten").set("order", std::string("channels_first")));
    }
    if (const auto columns = asColumns(*view, tracer.batch(), shape);
        columns && !tracer.feeds("InstanceNormalization")) {
        x.view = *columns;
        return tracer.through(tracer.settled(x), settingsOf("columns"));
    }
    return x;
}

Flow transpose(Tracer& tracer)
{
    const Flow x = tracer.paddedFlow(0);
    Flow y = x;
    const Dims order = permutationOf(tracer.node(), x.view.size());
    for (std::size_t axis = 0; axis < order.size(); ++axis) {
        y.view[axis] = x.view[order[axis]];
        if (!x.padding.empty())
            y.padding[axis] = x.padding[order[axis]];
    }
    return y;
}

Flow identity(Tracer& tracer)
{
    if (tracer.node().op == "Cast" && !isFloating(static_cast<ElementType>(tracer.node().integer("to"))))
        throw InputError("It turns a layer's output into whole numbers.");
    return tracer.paddedFlow(0);
}

Flow pad(Tracer& tracer)
{
    const Node& node = tracer.node();
    Flow x = tracer.flow(0);
    const Dims cells = node.get("pads", tracer.integers(1));
    if (cells.size() != 2 * x.view.size() || tracer.has(3))
        throw InputError("It does not give two sizes for each axis.");
    if (std::ranges::count(cells, 0) == std::ssize(cells))
        return x;
    const double value = tracer.has(2) ? tracer.constant(2).number() : node.get("value", 0.0F);
    if (node.get<std::string>("mode", "constant") != "constant" || value != 0 || std::ranges::min(cells) < 0)
        throw InputError("Strata pads with zeros alone.");
    const auto size = [&](std::size_t at) { return static_cast<int>(std::min<std::int64_t>(cells[at], 1 << 20)); };
    for (std::size_t axis = 0; axis < x.view.size(); ++axis)
        x.padding.push_back({size(axis), size(x.view.size() + axis)});
    return x;
}

/// Picks the one item of an axis, or the last step of a forward LSTM, which is its final state.
Flow gather(Tracer& tracer)
{
    Flow x = tracer.flow(0);
    const std::size_t axis = axisAmong(tracer.node().integer("axis"), x.view.size());
    const Array index = tracer.constant(1);
    const std::int64_t size = sizeOf(x.view[axis]);
    const bool picksLast =
        index.dims.empty() && (index.number() == -1 || index.number() == static_cast<double>(size - 1));
    if (picksLast && size > 1) {
        const Step step = tracer.steps()[x.step];
        const std::optional<View> view = withoutPositions(x.view, step.output);
        if (step.kind == "lstm" && !step.settings->flag("bidirectional") && step.output.size() == 2 && view &&
            x.view[axis] == plainAxis(step.output[0], step.output[1]))
            x = tracer.through({.step = step.fork, .view = *view}, Settings(*step.settings).set("sequences", false),
                               step.tensors, step.origin);
    }
    if (!picksLast || !x.view[axis].empty())
        throw InputError("Strata can pick only the last step of an LSTM that reads one way.");
    x.view.erase(x.view.begin() + axis);
    return x;
}

} // namespace

Operators rearrangingOperators()
{
    return {{"Reshape", reshape},     {"Flatten", reshape},   {"Squeeze", reshape}, {"Unsqueeze", reshape},
            {"Transpose", transpose}, {"Identity", identity}, {"Cast", identity},   {"Pad", pad},
            {"Gather", gather}};
}

} // namespace strata::onnx
