#include "data/formats/Decimal.h"

#include "core/Parsing.h"
#include "data/formats/Unicode.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

namespace strata::data {
namespace {

using namespace std::string_view_literals;

constexpr auto digits = "0123456789"sv;

std::optional<double> parsePlain(std::string_view text)
{
    const std::optional<double> number = parseNumber<double>(text);
    return number && std::isfinite(*number) ? number : std::nullopt;
}

bool take(std::string_view& text, std::string_view start)
{
    const bool found = text.starts_with(start);
    text.remove_prefix(found ? start.size() : 0);
    return found;
}

std::string_view takeDigits(std::string_view& text)
{
    const std::string_view run = text.substr(0, text.find_first_not_of(digits));
    text.remove_prefix(run.size());
    return run;
}

} // namespace

std::optional<double> parseDecimal(std::string_view text, char mark)
{
    text = trimmed(text);
    if (const auto number = parsePlain(text); number && (mark == '.' || text.find('.') == std::string_view::npos))
        return number;

    const bool isPercent = text.ends_with('%');
    text = trimmed(text.substr(0, text.size() - (isPercent ? 1 : 0)));
    std::string plain = !take(text, "+") && (take(text, "-") || take(text, "−")) ? "-" : "";
    const std::string_view first = takeDigits(text);
    plain += first;

    const std::array separators{mark == '.' ? ","sv : "."sv, " "sv, "'"sv, "’"sv, "\u00A0"sv, "\u202F"sv};
    while (std::ranges::any_of(separators, [&](std::string_view separator) { return take(text, separator); })) {
        const std::string_view group = takeDigits(text);
        if (group.size() != 3 || first.empty() || first.size() > 3 || first.front() == '0')
            return std::nullopt;
        plain += group;
    }
    if (take(text, {&mark, 1}))
        plain += '.';
    if (text.starts_with('-'))
        return std::nullopt;
    const auto number = parsePlain(plain.append(text));
    return number && isPercent ? *number / 100 : number;
}

bool looksNumeric(std::string_view text)
{
    return parseDecimal(text, '.') || parseDecimal(text, ',');
}

bool isWholeNumber(std::string_view text)
{
    take(text, "-");
    return !takeDigits(text).empty() && text.empty();
}

bool labelPrecedes(const std::string& left, const std::string& right)
{
    const auto key = [](const std::string& label) {
        const bool isWhole = isWholeNumber(label);
        return std::tuple(!isWhole, isWhole ? parsePlain(label).value_or(0) : 0, std::string_view(label));
    };
    return key(left) < key(right);
}

} // namespace strata::data
