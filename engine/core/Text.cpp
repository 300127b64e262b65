#include "core/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

namespace strata {
namespace {

/// About three digits and the unit that keeps them below a thousand.
std::string withUnit(double value, double base, const std::array<std::string_view, 6>& units)
{
    std::size_t unit = 0;
    for (; std::abs(value) >= 999.5 && unit + 1 < units.size(); ++unit)
        value /= base;
    return std::abs(value) >= 999.5 ? fmt::format("{:.0f}{}", value, units[unit])
                                    : fmt::format("{:.3g}{}", value, units[unit]);
}

} // namespace

std::string formatCount(std::int64_t count)
{
    std::string text = std::to_string(count);
    const int firstDigit = count < 0 ? 1 : 0;
    for (int at = static_cast<int>(text.size()) - 3; at > firstDigit; at -= 3)
        text.insert(at, 1, ',');
    return text;
}

std::string formatCompact(std::int64_t count)
{
    return withUnit(static_cast<double>(count), 1000, {"", " k", " M", " G", " T", " P"});
}

std::string formatBytes(std::int64_t bytes)
{
    return withUnit(static_cast<double>(bytes), 1024, {" B", " KiB", " MiB", " GiB", " TiB", " PiB"});
}

std::string formatDuration(double seconds)
{
    const std::int64_t whole = std::llround(std::max(seconds, 0.0));
    if (whole < 60)
        return fmt::format("{} s", whole);
    if (whole < 3600)
        return fmt::format("{} min {} s", whole / 60, whole % 60);
    return fmt::format("{} h {} min", formatCount(whole / 3600), whole % 3600 / 60);
}

std::string counted(std::int64_t count, std::string_view noun, std::string_view plural)
{
    if (count == 1)
        return fmt::format("1 {}", noun);
    return plural.empty() ? fmt::format("{} {}s", formatCount(count), noun)
                          : fmt::format("{} {}", formatCount(count), plural);
}

std::string suggestion(std::string_view word, const std::vector<std::string>& known)
{
    if (known.empty())
        return "None is known here.";
    std::string lowered(word.substr(0, 100));
    std::ranges::transform(lowered, lowered.begin(), [](unsigned char letter) { return std::tolower(letter); });
    // A known word with something added, as in "kernel_size" or "conv2d", is as close as a slip of one letter.
    const auto distance = [&](const std::string& other) {
        const int edits = editDistance(lowered, other);
        return other.size() > 2 && lowered.find(other) != std::string::npos ? std::min(edits, 1) : edits;
    };
    const std::string& nearest = *std::ranges::min_element(known, {}, distance);
    if (distance(nearest) <= std::max<int>(2, static_cast<int>(nearest.size()) / 3))
        return fmt::format("Did you mean \"{}\"?", nearest);
    return fmt::format("The nearest is \"{}\", of: {}.", nearest, fmt::join(known, ", "));
}

} // namespace strata
