#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

/// Taking plain text apart, whatever the locale.
namespace strata {

/// None unless the whole text is one number that the type can hold. A float may be "nan" or "inf".
template <typename Number>
std::optional<Number> parseNumber(std::string_view text)
{
    Number number{};
    const char* end = std::to_address(text.end());
    const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, number);
    return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

/// Without the spaces, tabs and carriage returns at its ends.
inline std::string_view withoutBlanks(std::string_view text)
{
    constexpr std::string_view blanks = " \t\r";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// Removes the text up to the next `separator`, and that too.
inline std::string_view takeUntil(std::string_view& text, char separator)
{
    const std::string_view taken = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(taken.size() + 1, text.size()));
    return taken;
}

/// Without a last line that is only half written.
inline std::string_view wholeLines(std::string_view text)
{
    return text.substr(0, text.rfind('\n') + 1);
}

} // namespace strata
