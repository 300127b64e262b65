#include "layers/Windows.h"
#include "exchange/onnx/tracing/Axes.h"
#include "exchange/onnx/tracing/Operators.h"

#include <algorithm>
#include <numeric>

namespace strata::onnx {
namespace {

/// One number for each of `count` places, each small enough for arithmetic in int.
std::vector<int> sizesOf(const Dims& given, std::size_t count, int least, const char* what)
{
    constexpr int most = 10'000;
    const Dims sizes = given.empty() ? Dims(count, least) : given;
    if (sizes.size() != count || std::ranges::any_of(sizes, [&](auto size) { return size < least || size > most; }))
        throw InputError("Its {} are not {} numbers from {} to {}.", what, count, least, most);
    return {sizes.begin(), sizes.end()};
}

/// How a node slides over each of its input's spatial axes.
Window windowOf(const Node& node, const Flow& x, const Dims& kernel)
{
    if (x.view.size() < 3 || kernel.empty())
        throw InputError("It has no window, or its input has no axis to slide along.");
    const std::size_t axes = x.view.size() - 2;
    const std::vector<int> sizes = sizesOf(kernel, axes, 1, "window's sizes");
    const std::vector<int> strides = sizesOf(node.get<Dims>("strides"), axes, 1, "strides");
    const std::vector<int> dilations = sizesOf(node.get<Dims>("dilations"), axes, 1, "dilations");
    const std::vector<int> pads = sizesOf(node.get<Dims>("pads"), 2 * axes, 0, "pads");
    const auto automatic = node.get<std::string>("auto_pad");
    const std::vector<Padding> zeros = x.padding.empty() ? std::vector<Padding>(axes + 2) : x.padding;
    if (zeros[0] != Padding() || zeros[1] != Padding())
        throw InputError("The Pad before it adds channels or samples.");

    Window window;
    for (std::size_t at = 0; at < axes; ++at) {
        const auto input = static_cast<int>(std::min<std::int64_t>(sizeOf(x.view[at + 2]), 1 << 30));
        const Padding outer = zeros[at + 2];
        WindowAxis axis{
            input + outer.before + outer.after, sizes[at], strides[at], dilations[at], {pads[at], pads[axes + at]}};
        if (automatic.starts_with("SAME"))
            axis.padding = layers::samePadding(axis);
        if (automatic == "SAME_LOWER")
            std::swap(axis.padding.before, axis.padding.after);
        const int left = (axis.padded() - axis.extent()) % axis.stride;
        // One more window, unless it would start beyond the input.
        if (node.integer("ceil_mode") != 0 && left > 0 &&
            axis.output() * axis.stride < axis.padding.before + axis.input)
            axis.padding.after += axis.stride - left;
        axis.input = input;
        axis.padding = {axis.padding.before + outer.before, axis.padding.after + outer.after};
        window.push_back(axis);
    }
    return window;
}

/// Which axes of the window are the layer's own. The others have one cell: TensorFlow adds one to convolve in 1D, and
/// a global pool leaves them.
std::vector<std::size_t> ownAxes(Tracer& tracer, const Flow& x, const Window& window)
{
    requireChannels(tracer, x, 1);
    const View expected = channelsFirst(tracer.batch(), tracer.shapeOf(x));
    View view{x.view[0], expected[1]};
    std::vector<std::size_t> own;
    std::int64_t surplus = std::ssize(x.view) - std::ssize(expected);
    for (std::size_t axis = 0; axis < window.size(); ++axis) {
        if (window[axis].padded() == 1 && window[axis].size == 1 && surplus-- > 0)
            continue;
        own.push_back(axis);
        view.push_back(x.view[axis + 2]);
    }
    if (view != expected)
        throw InputError("Its input, {}, is not the {} before it with the channels first.", formatDims(dimsOf(x.view)),
                         formatShape(tracer.shapeOf(x)));
    return own;
}

/// One number if that serves every axis.
Value perAxis(const Window& window, int WindowAxis::* member)
{
    std::vector<int> sizes(window.size());
    std::ranges::transform(window, sizes.begin(), member);
    if (std::ranges::count(sizes, sizes.front()) == std::ssize(sizes))
        return std::int64_t{sizes.front()};
    return sizes;
}

/// The plainest setting that gives this padding, also on an input of another size.
Value paddingOf(const Node& node, const Window& window)
{
    const auto all = [&](auto holds) { return std::ranges::all_of(window, holds); };
    const bool isEven =
        all([&](auto& axis) { return axis.padding == Padding{window[0].padding.before, window[0].padding.before}; });
    const bool isNone = isEven && window[0].padding.before == 0;
    const bool meansSame = node.get<std::string>("auto_pad") == "SAME_UPPER" || (node.op == "Conv" && !isEven) ||
                           all([](auto& axis) { return axis.stride == 1 || axis.size == 1; });
    if (meansSame && all([](auto& axis) { return axis.padding == layers::samePadding(axis); }))
        return std::string("same");
    if (isEven)
        return isNone ? Value(std::string("valid")) : Value(std::int64_t{window[0].padding.before});
    std::vector<Padding> pairs(window.size());
    std::ranges::transform(window, pairs.begin(), &WindowAxis::padding);
    return pairs;
}

/// Adds a convolution or a pool. A weight has the window's axes, and loses those that are not the layer's own.
Flow slide(Tracer& tracer, const Flow& x, const Window& whole, Settings settings, Tensors tensors = {},
           const std::string& origin = {})
{
    const std::vector<std::size_t> own = ownAxes(tracer, x, whole);
    if (own.empty())
        throw InputError("Its input has one value for each channel, and no positions to slide over.");
    Window window(own.size());
    std::ranges::transform(own, window.begin(), [&](std::size_t axis) { return whole[axis]; });

    const bool convolves = settings.type() == "conv";
    const Value size = perAxis(window, &WindowAxis::size);
    const Value stride = perAxis(window, &WindowAxis::stride);
    settings.set(convolves ? "kernel" : "size", size).set("padding", paddingOf(tracer.node(), window));
    if (convolves || stride != size)
        settings.set("stride", stride);
    if (convolves) {
        settings.set("dilation", perAxis(window, &WindowAxis::dilation)).set("bias", tensors.contains("bias"));
        Shape& shape = tensors.at("weight").shape;
        shape.resize(2 + window.size());
        std::ranges::transform(window, shape.begin() + 2, &WindowAxis::size);
    }

    Flow y = tracer.through(x, settings, std::move(tensors), origin);
    const View plain = channelsFirst(tracer.batch(), tracer.shapeOf(y));
    y.view[0] = plain[0];
    const bool keepsOrder =
        !convolves || (settings.integer("groups") > 1 && tracer.channelsOf(y) == tracer.channelsOf(x));
    y.view[1] = keepsOrder ? x.view[1] : plain[1];
    for (std::size_t axis = 0; axis < own.size(); ++axis)
        y.view[own[axis] + 2] = plain[axis + 2];
    return y;
}

Flow convolution(Tracer& tracer)
{
    const Flow x = tracer.settled(tracer.paddedFlow(0));
    Array weight = tracer.constant(1);
    if (weight.dims.size() < 3)
        throw InputError("Its weight is {}, which has no kernel.", formatDims(weight.dims));
    const Window window = windowOf(tracer.node(), x, {weight.dims.begin() + 2, weight.dims.end()});
    const std::int64_t groups = tracer.node().integer("group", 1);
    const bool isDense = ownAxes(tracer, x, window).empty() && groups == 1;
    if (groups != 1 && x.view[1] != plainAxis(tracer.channelsOf(x)))
        throw InputError("It convolves groups of channels that have been shuffled.");

    Tensors tensors;
    if (tracer.has(2))
        tensors["bias"] = inChannelOrder(tracer.constant(2), 0, plainAxis(weight.dims[0]));
    if (isDense) {
        weight.dims.resize(2);
        return denseAlong(tracer, x, 1, weight, std::move(tensors));
    }
    tensors["weight"] = groups == 1 ? inChannelOrder(weight, 1, x.view[1]) : weight.tensor();
    return slide(tracer, x, window, settingsOf("conv").set("filters", weight.dims[0]).set("groups", groups),
                 std::move(tensors), weight.origin);
}

/// An average that counts its padding is a fixed convolution of each channel.
Flow averageWithZeros(Tracer& tracer, const Flow& x, const Window& window)
{
    const std::int64_t channels = tracer.channelsOf(x);
    Dims dims{channels, 1};
    for (const WindowAxis& axis : window)
        dims.push_back(axis.size);
    const std::int64_t cells = countOf(dims) / channels;
    if (tracer.node().integer("ceil_mode") != 0 || countOf(dims) > 1 << 24)
        throw InputError("It counts its padding, which Strata's avg_pool does not.");
    const Tensor weight{{dims.begin(), dims.end()}, std::vector(countOf(dims), 1 / static_cast<float>(cells))};
    return slide(tracer, x, window,
                 settingsOf("conv").set("filters", channels).set("groups", channels).set("frozen", true),
                 {{"weight", weight}});
}

Flow pool(Tracer& tracer)
{
    const Node& node = tracer.node();
    const Flow x = tracer.settled(tracer.paddedFlow(0));
    const Window window = windowOf(node, x, node.get<Dims>("kernel_shape"));
    if (std::ranges::any_of(window, [](const WindowAxis& axis) { return axis.dilation != 1; }))
        throw InputError("Strata's pools have no dilation.");
    if (node.op == "MaxPool") {
        if (!x.padding.empty() && !tracer.steps()[x.step].kind.starts_with("relu"))
            throw InputError("The zeros of the Pad before it could win, and Strata's padding never does.");
        return slide(tracer, x, window, settingsOf("max_pool"));
    }
    const bool pads = std::ranges::any_of(node.get<Dims>("pads"), [](std::int64_t cells) { return cells != 0; }) ||
                      node.get<std::string>("auto_pad").starts_with("SAME");
    const bool countsPads = node.integer("count_include_pad") != 0;
    if (!x.padding.empty() && pads && !countsPads)
        throw InputError("It counts one part of its padding and not the other.");
    if (!x.padding.empty() || (pads && countsPads))
        return averageWithZeros(tracer, x, window);
    return slide(tracer, x, window, settingsOf("avg_pool"));
}

/// The mean or the maximum of each channel over all positions.
Flow globalPool(Tracer& tracer)
{
    const Node& node = tracer.node();
    Flow x = tracer.flow(0);
    const Shape shape = tracer.shapeOf(x);
    Dims axes = node.get("axes", tracer.integers(1));
    if (node.op.starts_with("Global") && x.view.size() > 2) {
        axes.resize(x.view.size() - 2);
        std::iota(axes.begin(), axes.end(), 2);
    }
    Dims left = dimsOf(x.view);
    for (const std::int64_t axis : axes)
        left[axisAmong(axis, left.size())] = 1;
    std::optional<View> view = withoutPositions(x.view, shape);
    if (axes.empty() || !view || dimsOf(*view) != left)
        throw InputError("Strata takes this operator only over all the positions of each channel.");
    if (node.integer("keepdims", 1) == 0)
        view = reshaped(*view, reshapedDims({.op = "Squeeze"}, left, axes));
    x.view = *view;
    if (shape.size() == 1)
        return x;
    if (node.op.find("Max") == std::string::npos)
        return tracer.through(x, settingsOf("global_avg_pool"));
    x = tracer.through(x, settingsOf("max_pool").set("size", std::vector(shape.begin(), shape.end() - 1)));
    return tracer.through(x, settingsOf("flatten"));
}

} // namespace

Operators windowOperators()
{
    return {{"Conv", convolution},         {"MaxPool", pool},
            {"AveragePool", pool},         {"GlobalAveragePool", globalPool},
            {"GlobalMaxPool", globalPool}, {"ReduceMean", globalPool},
            {"ReduceMax", globalPool}};
}

} // namespace strata::onnx
