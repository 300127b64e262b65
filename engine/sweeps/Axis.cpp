#include "sweeps/Axis.h"

#include "core/Error.h"
#include "core/Parsing.h"
#include "core/Random.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace strata {
namespace {

constexpr double mostWholeValues = 10'000;
constexpr double largestBound = 1e15;

/// None if the text is no range at all, such as the path ../data.
std::optional<Axis::Span> parseSpan(const std::string& key, std::string_view text)
{
    const bool logarithmic = text.starts_with("log:");
    text.remove_prefix(logarithmic ? 4 : 0);
    const std::size_t dots = std::min(text.find(".."), text.size());
    const std::string_view first = withoutBlanks(text.substr(0, dots));
    const std::string_view last = withoutBlanks(text.substr(std::min(dots + 2, text.size())));
    const auto low = parseNumber<double>(first);
    const auto high = parseNumber<double>(last);
    if (!logarithmic && (!low || dots >= text.size()))
        return std::nullopt;
    if (!low || !high || last.starts_with('.'))
        throw InputError("{}: a range is written LOW..HIGH or log:LOW..HIGH, with nothing beside it.", key);
    if (const bool isSound = *low < *high && *low >= -largestBound && *high <= largestBound; !isSound)
        throw InputError("{}: a range runs from a lower number to a higher one, both within ±1e15.", key);
    if (logarithmic && *low <= 0)
        throw InputError("{}: a logarithmic range must start above 0.", key);
    const auto isWhole = [](std::string_view bound) { return bound.find_first_of(".eE") == std::string_view::npos; };
    return Axis::Span{.low = *low, .high = *high, .whole = isWhole(first) && isWhole(last), .logarithmic = logarithmic};
}

std::vector<std::string> splitAtCommas(const std::string& key, std::string_view text)
{
    std::vector<std::string> parts(1);
    int depth = 0;
    bool quoted = false;
    bool escaped = false;
    for (const char letter : text) {
        if (quoted)
            quoted = escaped || letter != '"';
        else if (letter == '"')
            quoted = true;
        else if (letter == '[' || letter == '{')
            ++depth;
        else if (letter == ']' || letter == '}')
            --depth;
        escaped = quoted && !escaped && letter == '\\';
        if (letter == ',' && depth == 0 && !quoted)
            parts.emplace_back();
        else
            parts.back() += letter;
    }
    if (depth != 0 || quoted)
        throw InputError("{}: a bracket or a quote among its values has no partner.", key);
    return parts;
}

} // namespace

std::vector<std::string> Axis::everyValue() const
{
    if (!span)
        return values;
    if (!span->whole || span->logarithmic || span->high - span->low >= mostWholeValues)
        throw InputError("{}: a grid cannot try every number in this range. List the values, or draw them at random.",
                         key);
    std::vector<std::string> numbers;
    for (auto number = std::llround(span->low); number <= std::llround(span->high); ++number)
        numbers.push_back(std::to_string(number));
    return numbers;
}

std::string Axis::draw(Random& random) const
{
    if (!span)
        return values[random.below(values.size())];
    // Rounding down from one past the end gives the last whole number its full share.
    const double high = span->high + (span->whole ? 1 : 0);
    const double drawn = span->logarithmic ? std::exp(random.uniform(std::log(span->low), std::log(high)))
                                           : random.uniform(span->low, high);
    if (span->whole)
        return std::to_string(std::llround(std::clamp(std::floor(drawn), span->low, span->high)));

    // A narrow range, such as 0.999..0.9999, needs as many more digits as its bounds share.
    const double shared = std::log10(std::max(std::abs(span->low), std::abs(high)) / (high - span->low));
    const int digits = 3 + std::clamp(static_cast<int>(shared), 0, 12);
    return textOfValue(std::clamp(*parseNumber<double>(fmt::format("{:.{}g}", drawn, digits)), span->low, span->high));
}

Axis parseAxis(const std::string& key, std::string_view values)
{
    if (key.empty() || key.find('=') != std::string::npos)
        throw InputError("\"{}\" is no setting. Give a dotted key, such as training.batch_size.", key);
    Axis axis{.key = key, .span = parseSpan(key, withoutBlanks(values))};
    if (axis.span)
        return axis;
    for (const std::string& part : splitAtCommas(key, values)) {
        if (withoutBlanks(part).empty())
            throw InputError("{}: a value is missing. Give a list such as 32,64,128 or a range such as 1..4.", key);
        const std::string value = textOfValue(jsonOfValue(std::string(withoutBlanks(part))));
        if (std::ranges::count(axis.values, value) > 0)
            throw InputError("{}: {} is listed twice.", key, value);
        axis.values.push_back(value);
    }
    return axis;
}

Json jsonOfValue(const std::string& text)
{
    return Json::accept(text) ? parseJson(text, {}) : Json(text);
}

std::string textOfValue(const Json& value)
{
    const bool plainWord = value.is_string() && !value.get_ref<const std::string&>().empty() &&
                           !Json::accept(value.get_ref<const std::string&>());
    return plainWord ? value.get<std::string>() : formatJsonLine(value);
}

} // namespace strata
