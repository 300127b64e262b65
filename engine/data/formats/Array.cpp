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
    // In pieces, so that a large scan is not in memory once more.
    constexpr std::size_t piece = 1 << 20;
    for (std::size_t first = 0; first < values.size(); first += piece) {
        const std::span part = std::span(values).subspan(first, std::min(piece, values.size() - first));
        const std::int64_t start = array.offset + item * array.stride + first * array.type.size;
        decodeNumbers(array.bytes.read(start, part.size() * array.type.size).data(), array.type, part);
    }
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

Sample channelsLast(Sample sample)
{
    if (sample.shape.size() < 2)
        return sample;
    const std::size_t channels = sample.shape.front();
    std::ranges::rotate(sample.shape, sample.shape.begin() + 1);
    sample.endsInChannels = true;
    if (channels == 1)
        return sample;
    const std::vector<float> planes = sample.values;
    const std::size_t cells = planes.size() / channels;
    for (std::size_t channel = 0; channel < channels; ++channel) {
        for (std::size_t cell = 0; cell < cells; ++cell)
            sample.values[cell * channels + channel] = planes[channel * cells + cell];
    }
    return sample;
}

} // namespace strata::data
