#include "data/formats/Array.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/formats/Unicode.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace strata::data {
namespace {

template <typename Number>
std::vector<Number> readItem(const Array& array, std::int64_t item)
{
    std::vector<Number> values(elementCount(array.shape));
    const std::string stored = array.bytes.read(array.offset + item * array.stride, values.size() * array.type.size);
    decodeNumbers(stored.data(), array.type, std::span(values));
    return values;
}

} // namespace

Shape checkedShape(std::span<const std::int64_t> sizes, const std::string& name)
{
    std::int64_t values = 1;
    for (const std::int64_t size : sizes) {
        if (size < 1)
            throw InputError("{}: a sample of {} holds nothing.", name, fmt::join(sizes, "×"));
        if (size > maxSampleValues / values) {
            throw InputError("{}: a sample of {} is past the limit of {} values.", name, fmt::join(sizes, "×"),
                             formatCount(maxSampleValues));
        }
        values *= size;
    }
    return {sizes.begin(), sizes.end()};
}

Array Array::packed(Bytes bytes, NumberType type, const std::vector<std::int64_t>& sizes, std::int64_t offset)
{
    const std::int64_t count = sizes.front();
    const Shape shape = checkedShape(std::span(sizes).subspan(1), bytes.name());
    if (count < 0 || count > maxSamples) {
        throw InputError("{}: {} are past the limit of {}.", bytes.name(), counted(count, "sample"),
                         formatCount(maxSamples));
    }
    const std::int64_t stride = elementCount(shape) * type.size;
    const std::int64_t present = std::max<std::int64_t>(bytes.size() - offset, 0) / stride;
    if (present < count) {
        throw InputError("{}: the file is truncated. Its header promises {}, but it holds {}.", bytes.name(),
                         counted(count, "item"), formatCount(present));
    }
    return {
        .bytes = std::move(bytes), .type = type, .count = count, .shape = shape, .offset = offset, .stride = stride};
}

Sample Array::sample(std::int64_t item) const
{
    return {
        .shape = shape, .values = readItem<float>(*this, item), .white = holds == Holds::Numbers ? type.white() : 1};
}

std::vector<double> Array::numbers(std::int64_t item) const
{
    return readItem<double>(*this, item);
}

std::string Array::text(std::int64_t item) const
{
    std::u32string points;
    for (const double code : numbers(item)) {
        if (code != 0)
            points += static_cast<char32_t>(code);
    }
    return toUtf8(type.size == 1 ? codePoints(std::string(points.begin(), points.end())) : points);
}

Array Array::asOneItem() const
{
    std::vector<std::int64_t> sizes{1, count};
    sizes.insert(sizes.end(), shape.begin(), shape.end());
    Array whole = packed(bytes, type, sizes, offset);
    whole.holds = holds;
    return whole;
}

Sample channelsLast(const Sample& sample)
{
    if (sample.shape.size() < 2)
        return sample;
    Sample moved = sample;
    std::ranges::rotate(moved.shape, moved.shape.begin() + 1);
    moved.endsInChannels = true;
    const std::size_t channels = sample.shape.front();
    const std::size_t cells = sample.values.size() / channels;
    for (std::size_t channel = 0; channel < channels; ++channel) {
        for (std::size_t cell = 0; cell < cells; ++cell)
            moved.values[cell * channels + channel] = sample.values[channel * cells + cell];
    }
    return moved;
}

} // namespace strata::data
