#include "core/MaskValue.h"

#include "core/Parsing.h"

#include <fmt/core.h>

namespace strata {

std::string formatMaskValue(MaskValue value)
{
    return isColour(value) ? fmt::format("#{:06x}", value - firstColour) : std::to_string(value);
}

std::optional<MaskValue> parseMaskValue(std::string_view text)
{
    if (!text.starts_with('#')) {
        const std::optional<MaskValue> number = parseNumber<MaskValue>(text);
        return number && !isColour(*number) ? number : std::nullopt;
    }
    const char* end = std::to_address(text.end());
    std::uint32_t rgb = 0;
    if (text.size() != 7 || std::from_chars(&text[1], end, rgb, 16).ptr != end)
        return std::nullopt;
    const auto level = [&](int shift) { return static_cast<int>(rgb >> shift & 255); };
    return maskValueOf(level(16), level(8), level(0));
}

} // namespace strata
