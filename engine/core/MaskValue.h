#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace strata {

/// What a pixel of a mask holds in its file: a grey value, a palette index or a colour.
using MaskValue = std::int32_t;
/// What that value stands for: the number of an output, or ignoredPixel.
using PixelClass = std::int16_t;

/// It counts in no loss or score.
constexpr PixelClass ignoredPixel = -1;

/// Colours lie above all numbers, as this plus 0xRRGGBB.
constexpr MaskValue firstColour = 1 << 24;

constexpr bool isColour(MaskValue value)
{
    return value >= firstColour;
}

/// A grey is its level, so that a mask stays the same when it is saved in colour.
constexpr MaskValue maskValueOf(int red, int green, int blue)
{
    return red == green && green == blue ? red : firstColour | red << 16 | green << 8 | blue;
}

/// Red, green or blue, by its number from 0.
constexpr int levelOf(MaskValue value, int channel)
{
    return isColour(value) ? value >> 8 * (2 - channel) & 255 : value;
}

/// "255" or "#804080"
std::string formatMaskValue(MaskValue value);
std::optional<MaskValue> parseMaskValue(std::string_view text);

} // namespace strata
