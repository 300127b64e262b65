#include "exchange/onnx/tracing/View.h"

#include "exchange/onnx/file/Array.h"

#include <algorithm>
#include <numeric>

namespace strata::onnx {
namespace {

void append(Axis& axis, Run run)
{
    if (!axis.empty() && axis.back().stride == run.span())
        axis.back() = {axis.back().size * run.size, run.stride};
    else if (run.size != 1)
        axis.push_back(run);
}

Axis allRuns(const View& view)
{
    Axis runs;
    for (const Axis& axis : view)
        runs.insert(runs.end(), axis.begin(), axis.end());
    return runs;
}

} // namespace

Dims Flow::dims() const
{
    Dims sizes = dimsOf(view);
    if (batch.samples > 1)
        sizes[batch.axis] *= batch.samples;
    return sizes;
}

Shape asShape(const Dims& dims)
{
    return {dims.begin(), dims.end()};
}

Dims asDims(const Shape& shape)
{
    return {shape.begin(), shape.end()};
}

Axis plainAxis(std::int64_t size, std::int64_t stride)
{
    return size == 1 ? Axis() : Axis{{size, stride}};
}

View plainView(const Dims& dims)
{
    View view(dims.size());
    std::ranges::transform(dims, stridesOf(dims), view.begin(), plainAxis);
    return view;
}

View channelsLast(const Shape& shape)
{
    View view = plainView(asDims(shape));
    view.emplace(view.begin());
    return view;
}

View channelsFirst(const Shape& shape)
{
    View view = channelsLast(shape);
    std::rotate(view.begin() + 1, view.end() - 1, view.end());
    return view;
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

Dims sizesOfRuns(const Axis& runs)
{
    Dims sizes(runs.size());
    std::ranges::transform(runs, sizes.begin(), &Run::size);
    return sizes;
}

Axis joined(const View& view)
{
    Axis all;
    for (const Run& run : allRuns(view))
        append(all, run);
    return all;
}

Axis inStoredOrder(const View& view)
{
    Axis runs = allRuns(view);
    std::ranges::sort(runs, std::greater(), &Run::stride);
    return joined({runs});
}

Axis parted(const Axis& runs, const Shape& shape)
{
    const Dims borders = stridesOf(asDims(shape));
    Axis parts;
    for (Run run : runs) {
        for (const std::int64_t border : borders) {
            if (run.stride < border && border < run.span() && border % run.stride == 0 && run.span() % border == 0) {
                parts.push_back({run.span() / border, border});
                run.size = border / run.stride;
            }
        }
        parts.push_back(run);
    }
    return parts;
}

std::optional<std::vector<int>> coveredAxes(const View& view, const Shape& shape)
{
    const View stored = plainView(asDims(shape));
    std::vector<int> axes;
    for (const Run& run : parted(inStoredOrder(view), shape)) {
        const auto axis = std::ranges::find(stored, Axis{run});
        if (axis == stored.end())
            return {};
        axes.push_back(static_cast<int>(axis - stored.begin()));
    }
    return axes;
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
            axis.push_back({taken, next->span()});
            if (next->size == 1)
                ++next;
        }
    }
    return result;
}

View restored(const View& view, const Axis& order)
{
    const Dims strides = stridesOf(sizesOfRuns(order));
    View result(view.size());
    for (std::size_t axis = 0; axis < view.size(); ++axis) {
        for (Run left : view[axis]) {
            while (left.size > 1) {
                const auto holder = std::ranges::find_if(
                    order, [&](const Run& run) { return run.stride < left.span() && left.span() <= run.span(); });
                const std::int64_t stride = std::max(holder->stride, left.stride);
                append(result[axis], {left.span() / stride, strides[holder - order.begin()] * stride / holder->stride});
                left.size = stride / left.stride;
            }
        }
    }
    return result;
}

std::optional<Axis> orderFor(const View& view, const View& wanted)
{
    const Axis runs = allRuns(wanted);
    const std::optional<View> parts = reshaped(view, sizesOfRuns(runs));
    if (!parts)
        return {};
    View sorted(runs.size());
    for (std::size_t at = 0; at < runs.size(); ++at)
        sorted[std::ranges::count_if(runs, [&](const Run& run) { return run.stride > runs[at].stride; })] =
            (*parts)[at];
    return joined(sorted);
}

View resized(const View& view, std::size_t axis, Run run)
{
    const std::int64_t before = sizeOf(view[axis]);
    View result(view.size());
    for (std::size_t other = 0; other < view.size(); ++other) {
        for (const auto& [size, stride] : view[other])
            append(result[other], {size, stride < before * run.stride ? stride : stride / before * run.size});
    }
    result[axis] = plainAxis(run.size, run.stride);
    return result;
}

bool isWithinChannels(const Axis& axis, int channels)
{
    return std::ranges::all_of(axis, [&](const Run& run) { return channels % run.span() == 0; });
}

std::int64_t indexOf(const Axis& axis, std::int64_t channel)
{
    std::int64_t index = 0;
    for (const Run& run : axis)
        index = index * run.size + channel / run.stride % run.size;
    return index;
}

} // namespace strata::onnx
