#include "data/formats/TiffStack.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/formats/Unicode.h"

#include <algorithm>
#include <charconv>

namespace strata::data {
namespace {

/// The axes that a description gives the pages.
struct StackAxes {
    std::int64_t channels = 1;
    std::int64_t slices = 1;
    std::int64_t times = 1;
    /// The letters c, z and t, from the axis that changes fastest.
    std::string order = "czt";
};

/// The value of `key=value` or `key="value"`. The key must start a word, as SizeZ also ends PhysicalSizeZ.
std::string_view describedValue(std::string_view text, const std::string& key)
{
    constexpr std::string_view spaces = " \t\r\n";
    for (std::size_t at = 0; (at = text.find(key + '=', at + 1)) != std::string_view::npos;) {
        if (spaces.find(text[at - 1]) == std::string_view::npos)
            continue;
        std::string_view value = text.substr(at + key.size() + 1);
        if (value.starts_with('"') || value.starts_with('\''))
            value.remove_prefix(1);
        return value.substr(0, value.find_first_of("\"'\r\n"));
    }
    return {};
}

int describedCount(std::string_view text, const std::string& key)
{
    const std::string_view value = describedValue(text, key);
    int count = 1;
    std::from_chars(value.data(), value.data() + value.size(), count);
    return std::max(count, 1);
}

StackAxes describedAxes(std::string_view description, std::int64_t samplesPerPixel)
{
    if (description.starts_with("ImageJ=")) {
        return {.channels = describedCount(description, "channels"),
                .slices = describedCount(description, "slices"),
                .times = describedCount(description, "frames")};
    }
    const std::size_t order = description.find("DimensionOrder=");
    const std::size_t element = description.rfind('<', order);
    if (order == std::string_view::npos || element == std::string_view::npos)
        return {};
    const std::string_view pixels = description.substr(element, description.find('>', order) - element);
    // OME also counts the colours within a page as channels.
    return {.channels = std::max<std::int64_t>(describedCount(pixels, "SizeC") / samplesPerPixel, 1),
            .slices = describedCount(pixels, "SizeZ"),
            .times = describedCount(pixels, "SizeT"),
            .order = lowerAscii(describedValue(pixels, "DimensionOrder"))};
}

} // namespace

TiffStack tiffStackOf(std::string_view description, std::span<const TiffDirectory> pages, const std::string& name)
{
    const std::int64_t count = std::ssize(pages);
    if (count == 1)
        return {};
    const StackAxes axes = describedAxes(description, pages.front().samplesPerPixel);
    if (axes.slices > 1 && axes.times > 1) {
        throw InputError("{}: the stack has both depth and time ({} at each of {}), but a sample has room for only "
                         "one of them. Save each time point as a file of its own.",
                         name, counted(axes.slices, "slice"), counted(axes.times, "time point"));
    }
    const std::int64_t slices = axes.slices * axes.times;
    // OME may keep each channel in a file of its own, with the description of them all.
    if (axes.channels == 1 || count == slices)
        return {.slices = count};
    if (count != slices * axes.channels) {
        throw InputError("{}: its description gives {} of {}, but it has {}. Save one whole stack in each file.", name,
                         counted(axes.channels, "channel"), counted(slices, "slice"), counted(count, "page"));
    }
    return {.slices = slices,
            .channels = axes.channels,
            .isInterleaved = axes.order.find('c') < axes.order.find(axes.times > 1 ? 't' : 'z')};
}

} // namespace strata::data
