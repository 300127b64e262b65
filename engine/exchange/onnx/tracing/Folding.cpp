#include "exchange/onnx/tracing/Folding.h"

#include "exchange/onnx/tracing/Axes.h"

#include <algorithm>
#include <cmath>

namespace strata::onnx {
namespace {

/// A few bytes of a file can ask for any number of values.
void requireModest(const Dims& dims, std::size_t given)
{
    constexpr std::size_t mostNewValues = 1 << 24;
    if (static_cast<std::size_t>(countOf(dims)) > given + mostNewValues)
        throw InputError("It would make a constant of {}, which is larger than any model needs.", formatDims(dims));
}

Dims broadcastDims(Dims left, Dims right)
{
    if (left.size() < right.size())
        std::swap(left, right);
    auto size = left.rbegin();
    for (auto other = right.rbegin(); other != right.rend(); ++other, ++size) {
        if (*size != *other && *size != 1 && *other != 1)
            throw InputError("Sizes of {} and {} do not fit each other.", *size, *other);
        *size = *size == 1 ? *other : *size;
    }
    return left;
}

Array expanded(const Array& array, const Dims& wanted)
{
    const Dims dims = broadcastDims(array.dims, wanted);
    requireModest(dims, array.values.size());
    Dims strides = stridesOf(array.dims);
    for (std::size_t axis = 0; axis < strides.size(); ++axis)
        strides[axis] = array.dims[axis] == 1 ? 0 : strides[axis];
    strides.insert(strides.begin(), dims.size() - strides.size(), 0);
    return strided(array, dims, strides);
}

Array combined(const Array& left, const Array& right, double (*combine)(double, double))
{
    Array result = expanded(left, right.dims);
    std::ranges::transform(result.values, expanded(right, left.dims).values, result.values.begin(), combine);
    if (result.whole)
        std::ranges::transform(result.values, result.values.begin(), [](double value) { return std::trunc(value); });
    result.origin.clear();
    return result;
}

/// Appends to `result` the slices `begin` to `end` along `axis`, of the `row`th index into the axes before it.
void appendSlices(Array& result, const Array& from, std::size_t axis, std::int64_t row, std::int64_t begin,
                  std::int64_t end)
{
    const std::int64_t slice = stridesOf(from.dims)[axis];
    const auto start = from.values.begin() + row * from.dims[axis] * slice;
    result.values.insert(result.values.end(), start + begin * slice, start + end * slice);
}

/// The rows before `axis` that hold any values.
std::int64_t rowsOf(const Array& result, std::size_t axis)
{
    return countOf(result.dims) == 0 ? 0 : countOf({result.dims.begin(), result.dims.begin() + axis});
}

Array gathered(const Node& node, const Array& from, const Array& indexes)
{
    const std::size_t axis = axisAmong(node.integer("axis"), from.dims.size());
    Array result{.dims = from.dims, .whole = from.whole};
    result.dims.insert(result.dims.erase(result.dims.begin() + axis), indexes.dims.begin(), indexes.dims.end());
    requireModest(result.dims, from.values.size());
    const std::int64_t size = from.dims[axis];
    for (std::int64_t row = 0; row < rowsOf(result, axis); ++row) {
        for (const std::int64_t index : indexes.integers()) {
            if (index < -size || index >= size)
                throw InputError("It asks for item {} of {}.", index, size);
            appendSlices(result, from, axis, row, (index + size) % size, (index + size) % size + 1);
        }
    }
    return result;
}

Array concatenated(const Node& node, const std::vector<Array>& parts)
{
    Array result{.dims = parts.front().dims, .whole = parts.front().whole};
    const std::size_t axis = axisAmong(node.integer("axis"), result.dims.size());
    std::int64_t total = 0;
    for (const Array& part : parts) {
        total += result.dims[axis] = axis < part.dims.size() ? part.dims[axis] : 0;
        if (part.dims != result.dims)
            throw InputError("It joins tensors whose shapes do not fit each other.");
    }
    result.dims[axis] = total;
    for (std::int64_t row = 0; row < rowsOf(result, axis); ++row) {
        for (const Array& part : parts)
            appendSlices(result, part, axis, row, 0, part.dims[axis]);
    }
    return result;
}

Array sliced(const Node& node, const std::vector<Array>& inputs)
{
    const auto list = [&](std::size_t input, const std::string& attribute) {
        return node.get(attribute, input < inputs.size() ? inputs[input].integers() : Dims());
    };
    const Dims starts = list(1, "starts");
    const Dims ends = list(2, "ends");
    const Dims axes = list(3, "axes");
    const Dims steps = list(4, "steps");
    const auto fits = [&](const Dims& other) { return other.empty() || other.size() == starts.size(); };
    if (ends.size() != starts.size() || !fits(axes) || !fits(steps) || std::ranges::count(steps, 0) > 0)
        throw InputError("Its starts, ends, axes and steps do not fit each other.");

    Array result = inputs.front();
    for (std::int64_t at = 0; at < std::ssize(starts) && !result.values.empty(); ++at) {
        const std::size_t axis = axisAmong(axes.empty() ? at : axes[at], result.dims.size());
        const std::int64_t size = result.dims[axis];
        const std::int64_t step = steps.empty() ? 1 : std::clamp(steps[at], -size, size);
        const auto place = [&](std::int64_t index, std::int64_t lowest) {
            return std::clamp(index < 0 ? index + size : index, lowest, step > 0 ? size : size - 1);
        };
        const std::int64_t start = place(starts[at], 0);
        const std::int64_t length = step > 0 ? place(ends[at], 0) - start : start - place(ends[at], -1);
        Dims dims = result.dims;
        Dims strides = stridesOf(dims);
        const std::int64_t first = start * strides[axis];
        dims[axis] = ceilDivide(std::max<std::int64_t>(length, 0), std::abs(step));
        strides[axis] *= step;
        result = strided(result, dims, strides, first);
    }
    result.origin.clear();
    return result;
}

std::optional<Array> withTwoInputs(const Node& node, const Array& first, const Array& second)
{
    static const std::map<std::string, double (*)(double, double)> arithmetic{
        {"Add", [](double a, double b) { return a + b; }},
        {"Sub", [](double a, double b) { return a - b; }},
        {"Mul", [](double a, double b) { return a * b; }},
        {"Div", [](double a, double b) { return a / b; }}};
    if (arithmetic.contains(node.op))
        return combined(first, second, arithmetic.at(node.op));
    if (node.op == "Gather")
        return gathered(node, first, second);
    if (node.op == "Expand")
        return expanded(first, second.integers());
    return {};
}

} // namespace

Array shapeArray(const Node& node, const Dims& dims)
{
    const auto place = [&, rank = std::ssize(dims)](std::int64_t index) {
        return dims.begin() + std::clamp<std::int64_t>(index < 0 ? index + rank : index, 0, rank);
    };
    const auto begin = place(node.integer("start"));
    const auto end = std::max(begin, place(node.integer("end", INT32_MAX)));
    return {.dims = {end - begin}, .values = {begin, end}, .whole = true};
}

Array folded(const Node& node, std::vector<Array> inputs)
{
    Array& first = inputs.front();
    if (node.op == "Identity") {
        first.origin.clear(); // PyTorch writes tensors that merely start equal in this way. They are not shared.
        return std::move(first);
    }
    if (onlyReshapes(node)) {
        first.dims = reshapedDims(node, first.dims, inputs.size() > 1 ? inputs[1].integers() : Dims());
        return std::move(first);
    }
    if (node.op == "Cast") {
        first.whole = !isFloating(static_cast<ElementType>(node.integer("to")));
        for (double& value : first.values)
            value = first.whole ? std::trunc(value) : value;
        return std::move(first);
    }
    if (node.op == "ConstantOfShape") {
        const Array value = decoded(node.get("value", encoded({}, {0.0F})));
        return expanded({.values = {value.number()}, .whole = value.whole}, first.integers());
    }
    if (node.op == "Shape")
        return shapeArray(node, first.dims);
    if (node.op == "Transpose")
        return transposed(first, permutationOf(node, first.dims.size()));
    if (node.op == "Concat")
        return concatenated(node, inputs);
    if (node.op == "Slice")
        return sliced(node, inputs);
    if (inputs.size() == 2 && !node.inputs[1].empty()) {
        if (std::optional<Array> result = withTwoInputs(node, first, inputs[1]))
            return std::move(*result);
    }
    throw InputError("Strata cannot work this operator out for constants.");
}

} // namespace strata::onnx
