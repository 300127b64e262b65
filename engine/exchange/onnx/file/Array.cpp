#include "exchange/onnx/file/Array.h"

#include "core/Text.h"
#include "data/formats/Numbers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace strata::onnx {
namespace {

static_assert(std::endian::native == std::endian::little, "ONNX files are little-endian.");

using data::NumberType;

std::optional<NumberType> numberType(ElementType type)
{
    using enum NumberType::Kind;
    switch (type) {
    case ElementType::Half: return NumberType{Float, 2};
    case ElementType::Float: return NumberType{Float, 4};
    case ElementType::Double: return NumberType{Float, 8};
    case ElementType::Bool:
    case ElementType::Uint8: return NumberType{Unsigned, 1};
    case ElementType::Uint16: return NumberType{Unsigned, 2};
    case ElementType::Int8: return NumberType{Signed, 1};
    case ElementType::Int16: return NumberType{Signed, 2};
    case ElementType::Int32: return NumberType{Signed, 4};
    case ElementType::Int64: return NumberType{Signed, 8};
    default: return {};
    }
}

template <typename Number>
std::string bytesOf(const std::vector<Number>& numbers)
{
    return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

} // namespace

Dims Array::integers() const
{
    constexpr double largest = 0x1p53; // "To the end" is written as the largest integer there is.
    Dims list(values.size());
    std::ranges::transform(values, list.begin(), [&](double value) {
        return static_cast<std::int64_t>(std::isnan(value) ? largest : std::clamp(value, -largest, largest));
    });
    return list;
}

double Array::number() const
{
    if (values.size() != 1)
        throw InputError("It is given {} where one belongs.", counted(std::ssize(values), "number"));
    return values.front();
}

Tensor Array::tensor() const
{
    return {{dims.begin(), dims.end()}, {values.begin(), values.end()}};
}

bool Array::isAll(double value) const
{
    return std::ranges::count(values, value) == std::ssize(values);
}

std::int64_t countOf(const Dims& dims)
{
    constexpr std::size_t mostAxes = 16;
    if (dims.size() > mostAxes)
        throw InputError("A tensor has {} axes, and the limit is {}.", dims.size(), mostAxes);
    double bound = 1;
    std::int64_t count = 1;
    for (const std::int64_t size : dims) {
        bound *= static_cast<double>(std::max<std::int64_t>(size, 1));
        if (size < 0 || size > INT32_MAX || bound > 0x1p40)
            throw InputError("No tensor can have the shape {}.", formatDims(dims));
        count *= size;
    }
    return count;
}

void requireModest(const Dims& dims, std::size_t given)
{
    constexpr std::size_t mostNewValues = 1 << 24;
    if (std::cmp_greater(countOf(dims), given + mostNewValues))
        throw InputError("It would make a constant of {}, which is larger than any model needs.", formatDims(dims));
}

std::string formatDims(const Dims& dims)
{
    return dims.empty() ? "1" : fmt::format("{}", fmt::join(dims, "×"));
}

std::optional<int> bytesPerValue(ElementType type)
{
    const std::optional<NumberType> number = numberType(type);
    return number ? std::optional(number->size) : std::nullopt;
}

bool isFloating(ElementType type)
{
    return type == ElementType::Float || type == ElementType::Half || type == ElementType::Double;
}

Array decoded(const StoredTensor& stored)
{
    const std::optional<NumberType> type = numberType(stored.type);
    if (!type)
        throw InputError("A tensor has ONNX's element type {}, which Strata does not read. Save the model as float32.",
                         static_cast<int>(stored.type));
    const std::int64_t count = countOf(stored.dims);
    if (count * type->size != std::ssize(stored.bytes))
        throw InputError("A tensor of {} holds {}, so the file is damaged.", formatDims(stored.dims),
                         counted(std::ssize(stored.bytes), "byte"));
    Array array{.dims = stored.dims, .values = std::vector<double>(count), .whole = !isFloating(stored.type)};
    data::decodeNumbers(stored.bytes.data(), *type, array.values);
    return array;
}

StoredTensor encoded(Dims dims, const std::vector<float>& values)
{
    return {.dims = std::move(dims), .bytes = bytesOf(values)};
}

StoredTensor encoded(const Dims& integers)
{
    return {.type = ElementType::Int64, .dims = {std::ssize(integers)}, .bytes = bytesOf(integers)};
}

Array strided(const Array& from, const Dims& dims, const Dims& strides, std::int64_t first)
{
    Array result{dims, std::vector<double>(countOf(dims)), from.whole, from.origin, from.learned};
    Dims index(dims.size());
    for (double& value : result.values) {
        value = from.values[first];
        for (std::size_t axis = dims.size(); axis-- > 0;) {
            first += strides[axis];
            if (++index[axis] < dims[axis])
                break;
            first -= strides[axis] * dims[axis];
            index[axis] = 0;
        }
    }
    return result;
}

Dims stridesOf(const Dims& dims)
{
    Dims strides(dims.size(), 1);
    for (std::size_t axis = dims.size(); axis-- > 1;)
        strides[axis - 1] = strides[axis] * dims[axis];
    return strides;
}

Array transposed(const Array& array, const Dims& order)
{
    const Dims before = stridesOf(array.dims);
    Dims dims;
    Dims strides;
    for (const std::int64_t axis : order) {
        dims.push_back(array.dims[axis]);
        strides.push_back(before[axis]);
    }
    return strided(array, dims, strides);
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
    if (dims == array.dims)
        return array;
    requireModest(dims, array.values.size());
    Dims strides = stridesOf(array.dims);
    for (std::size_t axis = 0; axis < strides.size(); ++axis)
        strides[axis] = array.dims[axis] == 1 ? 0 : strides[axis];
    strides.insert(strides.begin(), dims.size() - strides.size(), 0);
    return strided(array, dims, strides);
}

} // namespace strata::onnx
