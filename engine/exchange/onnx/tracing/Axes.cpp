#include "exchange/onnx/tracing/Axes.h"

#include "exchange/onnx/tracing/Tracer.h"

#include <algorithm>
#include <numeric>

namespace strata::onnx {
namespace {

std::set<std::size_t> axesAmong(const Dims& axes, std::size_t rank)
{
    std::set<std::size_t> found;
    for (const std::int64_t axis : axes) {
        if (!found.insert(axisAmong(axis, rank)).second)
            throw InputError("It names the axis {} twice.", axis);
    }
    return found;
}

Dims withSizesWorkedOut(Dims wanted, const Dims& dims, bool zeroCopies)
{
    for (std::size_t axis = 0; zeroCopies && axis < std::min(wanted.size(), dims.size()); ++axis) {
        if (wanted[axis] == 0)
            wanted[axis] = dims[axis];
    }
    if (const auto open = std::ranges::find(wanted, -1); open != wanted.end()) {
        *open = 1;
        *open = countOf(dims) / std::max<std::int64_t>(countOf(wanted), 1);
    }
    return wanted;
}

Dims flattened(const Dims& dims, std::int64_t axis)
{
    const auto split = axis == std::ssize(dims) ? dims.end() : dims.begin() + axisAmong(axis, dims.size());
    return {countOf({dims.begin(), split}), countOf({split, dims.end()})};
}

Dims squeezed(const Dims& dims, const Dims& axes)
{
    const std::set<std::size_t> gone = axesAmong(axes, dims.size());
    Dims left;
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        if (axes.empty() ? dims[axis] != 1 : !gone.contains(axis))
            left.push_back(dims[axis]);
    }
    return left;
}

Dims unsqueezed(Dims dims, const Dims& axes)
{
    for (const std::size_t axis : axesAmong(axes, dims.size() + axes.size()))
        dims.insert(dims.begin() + axis, 1);
    return dims;
}

} // namespace

std::size_t axisAmong(std::int64_t axis, std::size_t rank)
{
    const auto count = static_cast<std::int64_t>(rank);
    if (axis < -count || axis >= count)
        throw InputError("It names the axis {}, of a tensor that has {}.", axis, rank);
    return axis < 0 ? axis + count : axis;
}

Dims axesFrom(std::size_t first, std::size_t rank)
{
    Dims axes(rank - std::min(first, rank));
    std::iota(axes.begin(), axes.end(), first);
    return axes;
}

Dims reshapedDims(const Call& call)
{
    const Node& node = call.node;
    const Dims dims = call.dims(0);
    const Dims argument = call.integers(1, "axes");
    Dims result = node.op == "Reshape"   ? withSizesWorkedOut(argument, dims, node.integer("allowzero") == 0)
                  : node.op == "Flatten" ? flattened(dims, node.integer("axis", 1))
                  : node.op == "Squeeze" ? squeezed(dims, argument)
                                         : unsqueezed(dims, argument);
    if (countOf(result) != countOf(dims))
        throw InputError("A tensor of {} cannot become one of {}.", formatDims(dims), formatDims(result));
    return result;
}

Dims permutationOf(const Call& call)
{
    const Dims axes = axesFrom(0, call.dims(0).size());
    Dims order = call.node.get("perm", Dims(axes.rbegin(), axes.rend()));
    if (!std::ranges::is_permutation(order, axes))
        throw InputError("Its order does not name each of {} axes once.", axes.size());
    return order;
}

Reduction reductionOf(const Call& call)
{
    const Dims dims = call.dims(0);
    Dims named = call.integers(1, "axes");
    if (named.empty() && call.node.integer("noop_with_empty_axes") == 0)
        named = axesFrom(0, dims.size());
    Reduction reduction{.axes = axesAmong(named, dims.size()), .kept = dims};
    for (const std::size_t axis : reduction.axes)
        reduction.kept[axis] = 1;
    const bool keeps = call.node.integer("keepdims", 1) != 0 || named.empty();
    reduction.output = keeps ? reduction.kept : squeezed(dims, named);
    return reduction;
}

Dims softmaxAxesOf(const Call& call)
{
    // Before opset 13, it went over all the axes from the given one on.
    const bool joins = call.tracer.opset() < 13;
    const std::size_t rank = call.dims(0).size();
    const std::size_t first = axisAmong(call.node.integer("axis", joins ? 1 : -1), rank);
    return axesFrom(first, joins ? rank : first + 1);
}

MatrixProduct matrixProductOf(const Call& call)
{
    Dims left = call.dims(0);
    Dims right = call.dims(1);
    const bool hasRows = left.size() > 1;
    const bool hasColumns = right.size() > 1;
    if (left.empty() || right.empty() || left.back() != right.end()[hasColumns ? -2 : -1])
        throw InputError("Tensors of {} and {} cannot be multiplied as matrices.", formatDims(left), formatDims(right));
    if (!hasColumns)
        right.push_back(1);
    const std::size_t rank = std::max(left.size(), right.size());
    left.insert(left.begin(), rank - left.size(), 1);
    right.insert(right.begin(), rank - right.size(), 1);

    const Dims leading = broadcastDims({left.begin(), left.end() - 2}, {right.begin(), right.end() - 2});
    Dims output = leading;
    if (hasRows)
        output.push_back(left.end()[-2]);
    if (hasColumns)
        output.push_back(right.back());
    return {left, right, leading, output};
}

std::vector<Cut> cutsOf(const Call& call)
{
    const Dims dims = call.dims(0);
    const Dims starts = call.integers(1, "starts");
    const Dims ends = call.integers(2, "ends");
    Dims axes = call.integers(3, "axes");
    Dims strides = call.integers(4);
    axes = axes.empty() ? axesFrom(0, starts.size()) : axes;
    strides = strides.empty() ? Dims(starts.size(), 1) : strides;
    if (ends.size() != starts.size() || axesAmong(axes, dims.size()).size() != starts.size() ||
        strides.size() != starts.size() || std::ranges::count(strides, 0) > 0)
        throw InputError("Its starts, ends, axes and steps do not fit each other.");

    std::vector<Cut> cuts(starts.size());
    for (std::size_t at = 0; at < cuts.size(); ++at) {
        const std::size_t axis = axisAmong(axes[at], dims.size());
        const std::int64_t size = dims[axis];
        const std::int64_t step = std::clamp(strides[at], -size - 1, size + 1);
        const auto place = [&](std::int64_t index, std::int64_t lowest) {
            return std::min(std::max(index < 0 ? index + size : index, lowest), step > 0 ? size : size - 1);
        };
        const std::int64_t start = place(starts[at], 0);
        const std::int64_t length = step > 0 ? place(ends[at], 0) - start : start - place(ends[at], -1);
        cuts[at] = {axis, start, ceilDivide(std::max<std::int64_t>(length, 0), std::abs(step)), step};
    }
    return cuts;
}

std::vector<Padding> paddingsOf(const Call& call)
{
    constexpr std::int64_t most = 1 << 20;
    const std::size_t rank = call.dims(0).size();
    const Dims cells = call.integers(1, "pads");
    const Dims axes = call.has(3) ? call.integers(3) : axesFrom(0, rank);
    if (cells.size() != 2 * axes.size())
        throw InputError("It does not give two sizes for each axis.");
    if (std::ranges::any_of(cells, [](std::int64_t size) { return size < -most || size > most; }))
        throw InputError("It pads by more than {} cells, which is the limit.", most);
    std::vector<Padding> paddings(rank);
    for (std::size_t at = 0; at < axes.size(); ++at)
        paddings[axisAmong(axes[at], rank)] = {static_cast<int>(cells[at]), static_cast<int>(cells[axes.size() + at])};
    return paddings;
}

Dims placesAmong(Dims indexes, std::int64_t size)
{
    for (std::int64_t& index : indexes) {
        if (index < -size || index >= size)
            throw InputError("It asks for item {} of {}.", index, size);
        index += index < 0 ? size : 0;
    }
    return indexes;
}

Dims concatenatedDims(const Call& call)
{
    Dims dims = call.dims(0);
    const std::size_t axis = axisAmong(call.node.integer("axis"), dims.size());
    std::int64_t total = 0;
    for (const Operand& input : call.inputs) {
        const Dims part = input.dims();
        total += dims[axis] = axis < part.size() ? part[axis] : 0;
        if (part != dims)
            throw InputError("It joins tensors whose shapes do not fit each other.");
    }
    dims[axis] = total;
    return dims;
}

} // namespace strata::onnx
