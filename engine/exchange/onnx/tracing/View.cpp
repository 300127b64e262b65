#include "exchange/onnx/tracing/View.h"

#include <algorithm>
#include <numeric>

namespace strata::onnx {
namespace {

void append(Axis& axis, Run run)
{
    if (!axis.empty() && axis.back().stride == run.size * run.stride)
        axis.back() = {axis.back().size * run.size, run.stride};
    else if (run.size != 1)
        axis.push_back(run);
}

} // namespace

Axis plainAxis(std::int64_t size, std::int64_t stride)
{
    return size == 1 ? Axis() : Axis{{size, stride}};
}

std::int64_t sizeOf(const Axis& axis)
{
    return std::transform_reduce(axis.begin(), axis.end(), std::int64_t{1}, std::multiplies<>(),
                                 [](const Run& run) { return run.size; });
}

Dims dimsOf(const View& view)
{
    Dims dims(view.size());
    std::ranges::transform(view, dims.begin(), sizeOf);
    return dims;
}

View channelsLast(std::int64_t batch, const Shape& shape)
{
    std::int64_t stride = elementCount(shape);
    View view{plainAxis(batch, stride)};
    for (const int size : shape)
        view.push_back(plainAxis(size, stride /= size));
    return view;
}

View channelsFirst(std::int64_t batch, const Shape& shape)
{
    View view = channelsLast(batch, shape);
    std::rotate(view.begin() + 1, view.end() - 1, view.end());
    return view;
}

Axis joined(const View& view)
{
    Axis all;
    for (const Axis& axis : view) {
        for (const Run& run : axis)
            append(all, run);
    }
    return all;
}

std::optional<View> reshaped(const View& view, const Dims& dims)
{
    Axis runs = joined(view);
    auto next = runs.begin();
    View result;
    for (std::int64_t missing : dims) {
        Axis& axis = result.emplace_back();
        while (missing > 1) {
            const std::int64_t taken = std::min(missing, next->size);
            if (missing % taken != 0 || next->size % taken != 0)
                return {};
            missing /= taken;
            next->size /= taken;
            axis.push_back({taken, next->size * next->stride});
            if (next->size == 1)
                ++next;
        }
    }
    return result;
}

bool isWithinChannels(const Axis& axis, int channels)
{
    return std::ranges::all_of(axis, [&](const Run& run) { return channels % (run.size * run.stride) == 0; });
}

bool spansChannels(const Axis& axis, int channels)
{
    return isWithinChannels(axis, channels) && sizeOf(axis) == channels;
}

std::int64_t indexOf(const Axis& axis, std::int64_t channel)
{
    std::int64_t index = 0;
    for (const Run& run : axis)
        index = index * run.size + channel / run.stride % run.size;
    return index;
}

View withChannels(View view, std::size_t axis, int before, int after)
{
    for (Axis& other : view) {
        for (Run& run : other)
            run.stride = run.stride / before * after;
    }
    view[axis] = plainAxis(after);
    return view;
}

std::optional<View> withoutPositions(const View& view, const Shape& shape)
{
    const std::int64_t sample = elementCount(shape);
    const int channels = shape.back();
    View result;
    for (const Axis& axis : view) {
        Axis& left = result.emplace_back();
        for (const Run& run : axis) {
            if (run.stride % sample == 0)
                append(left, {run.size, run.stride / sample * channels});
            else if (isWithinChannels({run}, channels))
                append(left, run);
            else if (run.stride % channels != 0 || sample % (run.size * run.stride) != 0)
                return {};
        }
    }
    return result;
}

std::optional<View> asColumns(const View& view, std::int64_t batch, const Shape& image)
{
    if (image.size() != 3 || view.size() != 3)
        return {};
    const View before = channelsLast(batch, image);
    const View after = channelsLast(batch, {image[1], image[0] * image[2]});
    View result = view;
    std::vector<std::size_t> others{0, 1, 2};
    for (const auto& [from, to] : {std::pair(before[0], after[0]), std::pair(before[2], after[1])}) {
        const auto axis = std::ranges::find(others, from, [&](std::size_t index) { return view[index]; });
        if (axis == others.end())
            return {};
        result[*axis] = to;
        others.erase(axis);
    }
    Axis& features = result[others.front()] = {};
    for (const Run& run : view[others.front()])
        append(features, {run.size, run.stride < image[2] ? run.stride : run.stride / image[1]});
    return result;
}

} // namespace strata::onnx
