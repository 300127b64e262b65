#include "exchange/onnx/folding/Folding.h"
#include "exchange/onnx/tracing/Axes.h"

#include <algorithm>

namespace strata::onnx {
namespace {

/// The items at `places` along one axis. A negative place gives `filling`.
Array picked(const Array& from, std::size_t axis, const Dims& places, double filling = 0)
{
    Array result{.dims = from.dims, .whole = from.whole};
    result.dims[axis] = std::ssize(places);
    requireModest(result.dims, from.values.size());
    const auto [outer, count, inner] = around(result.dims, axis);
    result.values.resize(outer * count * inner, filling);
    for (std::int64_t item = 0; item < outer * count; ++item) {
        if (const std::int64_t place = places[item % count]; place >= 0)
            std::copy_n(from.values.begin() + (item / count * from.dims[axis] + place) * inner, inner,
                        result.values.begin() + item * inner);
    }
    return result;
}

Array foldReshape(const Call& call)
{
    Array result = call.constant(0);
    result.dims = reshapedDims(call);
    return result;
}

Array foldTranspose(const Call& call)
{
    return transposed(call.constant(0), permutationOf(call));
}

Array foldExpand(const Call& call)
{
    return expanded(call.constant(0), call.integers(1));
}

Array foldGather(const Call& call)
{
    const Array& indexes = call.constant(1);
    const Dims dims = call.dims(0);
    const std::size_t axis = axisAmong(call.node.integer("axis"), dims.size());
    Array result = picked(call.constant(0), axis, placesAmong(indexes.integers(), dims[axis]));
    result.dims.insert(result.dims.erase(result.dims.begin() + axis), indexes.dims.begin(), indexes.dims.end());
    return result;
}

Array foldSlice(const Call& call)
{
    const Array& from = call.constant(0);
    Dims dims = from.dims;
    Dims strides = stridesOf(dims);
    std::int64_t first = 0;
    for (const Cut& cut : cutsOf(call)) {
        first += cut.start * strides[cut.axis];
        dims[cut.axis] = cut.count;
        strides[cut.axis] *= cut.step;
    }
    return strided(from, dims, strides, first);
}

Array foldConcat(const Call& call)
{
    Array result{.dims = concatenatedDims(call), .whole = call.constant(0).whole};
    std::size_t largest = 0;
    for (std::size_t input = 0; input < call.inputs.size(); ++input)
        largest = std::max(largest, call.constant(input).values.size());
    requireModest(result.dims, 4 * largest);
    const std::size_t axis = axisAmong(call.node.integer("axis"), result.dims.size());
    const Around whole = around(result.dims, axis);
    for (std::int64_t row = 0; row < whole.outer; ++row) {
        for (const Operand& part : call.inputs) {
            const std::int64_t length = part.constant->dims[axis] * whole.inner;
            const auto first = part.constant->values.begin() + row * length;
            result.values.insert(result.values.end(), first, first + length);
        }
    }
    return result;
}

/// Which of `size` items a padded axis has at `place`, or −1 for the filling.
std::int64_t sourceOfPadded(std::int64_t place, std::int64_t size, const std::string& mode)
{
    if (size == 0 || mode == "constant")
        return place >= 0 && place < size ? place : -1;
    if (mode == "edge" || size == 1)
        return std::clamp<std::int64_t>(place, 0, size - 1);
    const std::int64_t period = mode == "wrap" ? size : 2 * size - 2;
    const std::int64_t phase = (place % period + period) % period;
    return phase < size ? phase : period - phase;
}

Array foldPad(const Call& call)
{
    const std::vector<Padding> paddings = paddingsOf(call);
    const auto mode = call.node.get<std::string>("mode", "constant");
    Array result = call.constant(0);
    for (std::size_t axis = 0; axis < paddings.size(); ++axis) {
        const std::int64_t size = result.dims[axis];
        requireModest({size}, result.values.size());
        Dims places;
        for (std::int64_t place = -paddings[axis].before; place < size + paddings[axis].after; ++place)
            places.push_back(sourceOfPadded(place, size, mode));
        result = picked(result, axis, places, call.number(2, "value", 0));
    }
    return result;
}

Array foldGatherElements(const Call& call)
{
    const Array& from = call.constant(0);
    Array result{.dims = call.dims(1), .whole = from.whole};
    const std::size_t axis = axisAmong(call.node.integer("axis"), from.dims.size());
    Dims bounds = from.dims;
    bounds[axis] = INT32_MAX;
    if (!std::ranges::equal(result.dims, bounds, std::less_equal()))
        throw InputError("Its indexes, of {}, do not fit a tensor of {}.", formatDims(result.dims),
                         formatDims(from.dims));
    const Dims places = placesAmong(call.integers(1), from.dims[axis]);
    const Dims strides = stridesOf(from.dims);
    const Dims ownStrides = stridesOf(result.dims);
    for (std::int64_t at = 0; at < std::ssize(places); ++at) {
        std::int64_t offset = 0;
        for (std::size_t other = 0; other < strides.size(); ++other)
            offset += strides[other] * (other == axis ? places[at] : at / ownStrides[other] % result.dims[other]);
        result.values.push_back(from.values[offset]);
    }
    return result;
}

Array foldEyeLike(const Call& call)
{
    Array result = expanded(scalarArray(0), call.dims(0));
    const Around rows = around(result.dims, axisAmong(-2, result.dims.size()));
    const std::int64_t diagonal = call.node.integer("k");
    for (std::int64_t at = 0; at < std::ssize(result.values); ++at)
        result.values[at] = at % rows.inner - at / rows.inner == diagonal ? 1 : 0;
    return result;
}

Array foldTrilu(const Call& call)
{
    Array result = call.constant(0);
    const Around rows = around(result.dims, axisAmong(-2, result.dims.size()));
    const double diagonal = call.number(1, "k", 0);
    const bool keepsUpper = call.node.integer("upper", 1) != 0;
    for (std::int64_t at = 0; at < std::ssize(result.values); ++at) {
        const std::int64_t row = at / rows.inner % rows.size;
        const auto above = static_cast<double>(at % rows.inner - row);
        if (keepsUpper ? above < diagonal : above > diagonal)
            result.values[at] = 0;
    }
    return result;
}

} // namespace

Folds indexingFolds()
{
    return {{"Reshape", foldReshape},
            {"Flatten", foldReshape},
            {"Squeeze", foldReshape},
            {"Unsqueeze", foldReshape},
            {"Transpose", foldTranspose},
            {"Expand", foldExpand},
            {"Gather", foldGather},
            {"Slice", foldSlice},
            {"Concat", foldConcat},
            {"Pad", foldPad},
            {"GatherElements", foldGatherElements},
            {"EyeLike", foldEyeLike},
            {"Trilu", foldTrilu}};
}

} // namespace strata::onnx
