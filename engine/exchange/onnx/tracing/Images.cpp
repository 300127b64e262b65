#include "exchange/onnx/tracing/Images.h"

#include "exchange/onnx/file/Array.h"
#include "exchange/onnx/tracing/Layouts.h"
#include "layers/Windows.h"

#include <algorithm>

namespace strata::onnx {

Image imageOf(Steps& steps, const Flow& x, const std::vector<bool>& isIdle)
{
    constexpr std::size_t mostSpatialAxes = 3;
    Image image;
    for (std::size_t axis = 0; axis < x.view.size(); ++axis) {
        if (axis > 0)
            requireWithinSample(x, axis);
        if (axis > 1 || (axis == 0 && !x.view[0].empty()))
            image.axes.push_back(axis);
    }
    while (image.axes.size() > std::clamp<std::size_t>(steps.shapeOf(x).size() - 1, 1, mostSpatialAxes)) {
        const auto idle = std::ranges::find_if(image.axes, [&](std::size_t axis) { return isIdle[axis]; });
        if (idle == image.axes.end())
            break;
        image.axes.erase(idle);
    }
    if (image.axes.size() > mostSpatialAxes)
        throw InputError("Its input, {}, has more than three axes of positions.", formatDims(x.dims()));

    View stored(image.axes.size() + 1, x.view[1]);
    std::ranges::transform(image.axes, stored.begin(), [&](std::size_t axis) { return x.view[axis]; });
    image.x = storedAs(steps, x, stored);
    return image;
}

Flow flowOf(Steps& steps, const Image& image, int step)
{
    const View stored = plainView(asDims(steps[step].output));
    Flow y{step, image.x.view, image.x.batch};
    y.view[1] = stored.back();
    for (std::size_t at = 0; at < image.axes.size(); ++at)
        y.view[image.axes[at]] = stored[at];
    return y;
}

Value perAxis(const std::vector<int>& sizes)
{
    if (std::ranges::count(sizes, sizes.front()) == std::ssize(sizes))
        return std::int64_t{sizes.front()};
    return sizes;
}

Value perAxis(const std::vector<Padding>& paddings)
{
    const int cells = paddings.front().before;
    if (std::ranges::count(paddings, Padding{cells, cells}) != std::ssize(paddings))
        return paddings;
    return cells == 0 ? Value(std::string("valid")) : Value(std::int64_t{cells});
}

Value paddingOf(const Window& window, bool unevenIsSame)
{
    const auto all = [&](auto holds) { return std::ranges::all_of(window, holds); };
    const bool meansSame = (unevenIsSame && !layers::isSymmetric(window)) ||
                           all([](const WindowAxis& axis) { return axis.stride == 1 || axis.size == 1; });
    if (meansSame && all([](const WindowAxis& axis) { return axis.padding == layers::samePadding(axis); }))
        return std::string("same");
    std::vector<Padding> paddings(window.size());
    std::ranges::transform(window, paddings.begin(), &WindowAxis::padding);
    return perAxis(paddings);
}

int padded(Steps& steps, int step, std::vector<Padding> paddings, const std::string& mode)
{
    if (std::ranges::count(paddings, Padding()) == std::ssize(paddings))
        return step;
    if (const Step& earlier = steps[step]; earlier.kind == "pad" && earlier.settings->text("mode") == mode) {
        const std::vector<Padding> first = paddingsOf(earlier);
        if (std::ranges::equal(first, paddings,
                               [](Padding a, Padding b) { return a == Padding() || b == Padding(); })) {
            std::ranges::transform(first, paddings, paddings.begin(),
                                   [](Padding a, Padding b) { return std::max(a, b); });
            step = earlier.input();
        }
    }
    return steps.add({step}, settingsOf("pad").set("padding", perAxis(paddings)).set("mode", mode));
}

std::vector<Padding> paddingsOf(const Step& pad)
{
    if (const auto* pairs = std::get_if<std::vector<Padding>>(&pad.settings->value("padding")))
        return *pairs;
    const auto cells = static_cast<int>(pad.settings->integer("padding"));
    return std::vector(pad.output.size() - 1, Padding{cells, cells});
}

} // namespace strata::onnx
