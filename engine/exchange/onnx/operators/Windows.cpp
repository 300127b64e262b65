#include "layers/Windows.h"
#include "data/formats/Unicode.h"
#include "exchange/onnx/operators/Operators.h"
#include "exchange/onnx/tracing/Images.h"
#include "exchange/onnx/tracing/Tracer.h"

#include <algorithm>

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

/// How a node slides over each axis of its input, with the padding that it lists. On the first two it stands still.
Window windowOf(const Node& node, const Flow& x, const Dims& kernel)
{
    if (x.view.size() < 3 || kernel.empty())
        throw InputError("It has no window, or its input has no axis to slide along.");
    const std::size_t axes = x.view.size() - 2;
    const std::vector<int> sizes = sizesOf(kernel, axes, 1, "window's sizes");
    const std::vector<int> strides = sizesOf(node.get<Dims>("strides"), axes, 1, "strides");
    const std::vector<int> dilations = sizesOf(node.get<Dims>("dilations"), axes, 1, "dilations");
    const std::vector<int> pads = sizesOf(node.get<Dims>("pads"), 2 * axes, 0, "pads");
    const Shape inputs = asShape(dimsOf(x.view));
    Window window{{.input = inputs[0]}, {.input = inputs[1]}};
    for (std::size_t at = 0; at < axes; ++at)
        window.push_back({inputs[at + 2], sizes[at], strides[at], dilations[at], {pads[at], pads[axes + at]}});
    return window;
}

Window withAutomaticPadding(const Node& node, Window window)
{
    const auto automatic = node.get<std::string>("auto_pad");
    for (WindowAxis& axis : window) {
        if (automatic.starts_with("SAME"))
            axis.padding = layers::samePadding(axis);
        if (automatic == "SAME_LOWER")
            std::swap(axis.padding.before, axis.padding.after);
    }
    return window;
}

bool standsStill(const WindowAxis& axis)
{
    return axis.size == 1 && axis.stride == 1 && axis.padding == Padding();
}

/// Leaves the window with just the axes of the image's step.
Image imageUnder(Steps& steps, const Flow& x, Window& window)
{
    std::vector<bool> isIdle(window.size());
    for (std::size_t axis = 0; axis < window.size(); ++axis)
        isIdle[axis] = window[axis].input == 1 && window[axis].size == 1 && window[axis].padding == Padding();
    Image image = imageOf(steps, x, isIdle);
    Window own(image.axes.size());
    std::ranges::transform(image.axes, own.begin(), [&](std::size_t axis) { return window[axis]; });
    window = own;
    return image;
}

template <typename Member>
std::vector<Member> ofEachAxis(const Window& window, Member WindowAxis::* member)
{
    std::vector<Member> values(window.size());
    std::ranges::transform(window, values.begin(), member);
    return values;
}

Dims kernelOf(const Array& weight)
{
    if (weight.dims.size() < 3 || weight.values.empty())
        throw InputError("Its weight is {}, which has no kernel.", formatDims(weight.dims));
    return {weight.dims.begin() + 2, weight.dims.end()};
}

/// Adds either kind of convolution, without its bias.
int addKernel(const Call& call, int step, const Window& window, Settings settings)
{
    const Array& weight = call.constant(1);
    Tensor tensor = weight.tensor();
    tensor.shape.resize(2);
    std::ranges::transform(window, std::back_inserter(tensor.shape), &WindowAxis::size);
    settings.set("kernel", perAxis(ofEachAxis(window, &WindowAxis::size)))
        .set("stride", perAxis(ofEachAxis(window, &WindowAxis::stride)))
        .set("groups", call.node.integer("group", 1))
        .set("bias", false);
    return call.steps.add({step}, settings, {{"weight", std::move(tensor)}}, weight.origin);
}

/// Adds the third input, if there is one, as a layer that fuse() takes into the one before.
Flow withBias(const Call& call, const Flow& y)
{
    if (!call.has(2))
        return y;
    Tensor bias = call.constant(2).tensor();
    // When PyTorch 2.9 folds batch norms into two convolutions that read one value, it gives both the same bias.
    if (const int filters = call.steps.channelsOf(y); bias.shape.size() == 1 && bias.shape.front() > filters) {
        call.tracer.notes.push_back(fmt::format(
            "The node {} has {} biases for {} filters. The first are used, as in ONNX Runtime, but the file is faulty "
            "and may not give the original model's outputs. In PyTorch, export it with optimize=False.",
            data::inQuotes(call.node.name), bias.shape.front(), filters));
        bias.shape = {filters};
        bias.values.resize(filters);
    }
    return call.steps.through(y, settingsOf("bias"), {{"bias", std::move(bias)}});
}

Operand convolution(Call& call)
{
    const Node& node = call.node;
    const Flow x = call.flow(0);
    const Array& weight = call.constant(1);
    Window window = withAutomaticPadding(node, windowOf(node, x, kernelOf(weight)));
    const bool isPointwise = std::ranges::all_of(
        window, [](const WindowAxis& axis) { return standsStill(axis) || (axis.size == 1 && axis.padded() == 1); });
    const Image image = imageUnder(call.steps, x, window);
    if (isPointwise && node.integer("group", 1) == 1 && call.steps.shapeOf(image.x) != call.steps.shapeOf(x)) {
        Array matrix = weight;
        matrix.dims.resize(2);
        return withBias(call, denseAlong(call.steps, x, 1, matrix));
    }
    const Settings settings = settingsOf("conv")
                                  .set("filters", weight.dims[0])
                                  .set("padding", paddingOf(window, true))
                                  .set("dilation", perAxis(ofEachAxis(window, &WindowAxis::dilation)));
    return withBias(call, flowOf(call.steps, image, addKernel(call, image.x.step, window, settings)));
}

/// Gives each axis the cells to cut from the full output as its padding. A negative number adds cells.
Window withCuts(const Node& node, Window window)
{
    const std::size_t axes = window.size() - 2;
    const std::vector<int> extras = sizesOf(node.get<Dims>("output_padding"), axes, 0, "output_padding");
    const Dims asked = node.get<Dims>("output_shape");
    const std::vector<int> outputs =
        sizesOf({asked.end() - std::min(asked.size(), axes), asked.end()}, axes, 1, "output's sizes");
    const auto automatic = node.get<std::string>("auto_pad");
    for (std::size_t at = 0; at < axes; ++at) {
        WindowAxis& axis = window[at + 2];
        if (axis.dilation != 1 && axis.size != 1)
            throw InputError("Strata's conv_transpose has no dilation.");
        if (!asked.empty() || automatic.starts_with("SAME")) {
            const std::int64_t stretched = std::int64_t{axis.input} * axis.stride;
            const std::int64_t surplus =
                stretched - (asked.empty() ? stretched : outputs[at]) + axis.size - axis.stride + extras[at];
            const auto total = static_cast<int>(std::clamp<std::int64_t>(surplus, 0, INT32_MAX));
            const int before = automatic == "SAME_UPPER" ? total / 2 : total - total / 2;
            axis.padding = {before, total - before};
            if (surplus < 0)
                throw InputError("It asks for a larger output than its kernel covers.");
        }
        axis.padding.after -= extras[at];
    }
    return window;
}

Operand transposedConvolution(Call& call)
{
    const Flow x = call.flow(0);
    const Array& weight = call.constant(1);
    Window window = withCuts(call.node, windowOf(call.node, x, kernelOf(weight)));
    const Image image = imageUnder(call.steps, x, window);
    std::vector<Padding> cuts = ofEachAxis(window, &WindowAxis::padding);
    std::vector<Padding> zeros(cuts.size());
    for (std::size_t axis = 0; axis < cuts.size(); ++axis) {
        zeros[axis].after = std::max(-cuts[axis].after, 0);
        cuts[axis].after += zeros[axis].after;
    }
    const std::int64_t groups = std::clamp<std::int64_t>(call.node.integer("group", 1), 1, INT32_MAX);
    const Settings settings =
        settingsOf("conv_transpose").set("filters", weight.dims[1] * groups).set("padding", perAxis(cuts));
    const int step = padded(call.steps, addKernel(call, image.x.step, window, settings), zeros, "zeros");
    return withBias(call, flowOf(call.steps, image, step));
}

Operand pool(Call& call)
{
    const Node& node = call.node;
    const Flow x = call.flow(0);
    Window window = withAutomaticPadding(node, windowOf(node, x, node.get<Dims>("kernel_shape")));
    if (std::ranges::any_of(window, [](const WindowAxis& axis) { return axis.dilation != 1; }))
        throw InputError("Strata's pools have no dilation.");
    const Image image = imageUnder(call.steps, x, window);
    // Strata's average does not count its own padding, but does count the zeros of a layer before it.
    const bool countsPadding = node.integer("count_include_pad") != 0;
    const int step = countsPadding ? padded(call.steps, image.x.step, ofEachAxis(window, &WindowAxis::padding), "zeros")
                                   : image.x.step;
    for (WindowAxis& axis : window) {
        const int left = (axis.padded() - axis.size) % axis.stride;
        // Rounding up gives one more window, unless that would start beyond the input.
        const bool roundsUp = node.integer("ceil_mode") != 0 && left != 0 &&
                              (left < 0 || axis.output() * axis.stride < axis.padding.before + axis.input);
        if (countsPadding)
            axis = {axis.padded(), axis.size, axis.stride};
        if (roundsUp)
            axis.padding.after += left < 0 ? -left : axis.stride - left;
    }
    const Value size = perAxis(ofEachAxis(window, &WindowAxis::size));
    const Value stride = perAxis(ofEachAxis(window, &WindowAxis::stride));
    const Settings settings = settingsOf(node.op == "MaxPool" ? "max_pool" : "avg_pool")
                                  .set("size", size)
                                  .set("stride", stride == size ? Value() : stride)
                                  .set("padding", paddingOf(window, node.get<std::string>("auto_pad") == "SAME_UPPER"));
    return flowOf(call.steps, image, call.steps.add({step}, settings));
}

} // namespace

Operators windowOperators()
{
    return {{"Conv", convolution}, {"ConvTranspose", transposedConvolution}, {"MaxPool", pool}, {"AveragePool", pool}};
}

} // namespace strata::onnx
