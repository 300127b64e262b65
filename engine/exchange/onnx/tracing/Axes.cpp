#include "exchange/onnx/tracing/Axes.h"

#include <algorithm>
#include <numeric>
#include <set>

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

Dims withSizesWorkedOut(Dims wanted, const Dims& dims)
{
    for (std::size_t axis = 0; axis < std::min(wanted.size(), dims.size()); ++axis) {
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

bool onlyReshapes(const Node& node)
{
    return node.op == "Reshape" || node.op == "Flatten" || node.op == "Squeeze" || node.op == "Unsqueeze";
}

Dims reshapedDims(const Node& node, const Dims& dims, Dims argument)
{
    argument = node.get("axes", std::move(argument));
    Dims result = node.op == "Reshape"   ? withSizesWorkedOut(argument, dims)
                  : node.op == "Flatten" ? flattened(dims, node.integer("axis", 1))
                  : node.op == "Squeeze" ? squeezed(dims, argument)
                                         : unsqueezed(dims, argument);
    if (countOf(result) != countOf(dims))
        throw InputError("A tensor of {} cannot become one of {}.", formatDims(dims), formatDims(result));
    return result;
}

Dims permutationOf(const Node& node, std::size_t rank)
{
    Dims axes(rank);
    std::iota(axes.rbegin(), axes.rend(), 0);
    Dims order = node.get("perm", axes);
    if (!std::ranges::is_permutation(order, axes))
        throw InputError("Its order does not name each of {} axes once.", rank);
    return order;
}

} // namespace strata::onnx
