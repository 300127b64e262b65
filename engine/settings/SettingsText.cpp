// Values as people type them. Text is turned into JSON, so that a field and a file are checked by the same code.

#include "core/Error.h"
#include "core/Parsing.h"
#include "settings/SettingsJson.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace strata {
namespace {

std::vector<std::string> split(std::string_view text, std::string_view separators)
{
    std::vector<std::string> parts;
    for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
        end = std::min(text.find_first_of(separators, start), text.size());
        if (const std::string_view part = withoutBlanks(text.substr(start, end - start)); !part.empty())
            parts.emplace_back(part);
    }
    return parts;
}

/// Unlike JSON, this takes ".5" and "1.". Anything else stays a word, for the reader to take or refuse.
Json scalar(std::string_view text)
{
    if (const auto whole = parseNumber<std::int64_t>(text))
        return *whole;
    if (const auto number = parseNumber<double>(text); number && std::isfinite(*number))
        return *number;
    if (text == "true" || text == "false")
        return text == "true";
    return text;
}

Json scalars(std::string_view text)
{
    std::string plain(text);
    for (std::size_t at = 0; (at = plain.find("×", at)) != std::string::npos;)
        plain.replace(at, std::string_view("×").size(), " ");
    Json list = Json::array();
    for (const std::string& part : split(plain, ",; x"))
        list.push_back(scalar(part));
    return list;
}

Json asJson(SettingKind kind, std::string_view text)
{
    if (kind == SettingKind::Text || kind == SettingKind::Path || kind == SettingKind::Link)
        return text;
    text = withoutBlanks(text);
    if (text.starts_with('[') || text.starts_with('{'))
        return parseJson(text, {});
    switch (kind) {
    case SettingKind::Choice: return text;
    case SettingKind::Links:
    case SettingKind::Texts: return split(text, ",");
    case SettingKind::Numbers: return scalars(text);
    case SettingKind::Sizes:
    case SettingKind::Padding: {
        const Json list = scalars(text);
        return list.size() == 1 ? list.front() : list;
    }
    default: return scalar(text);
    }
}

} // namespace

Value parseValue(const Setting& setting, std::string_view text)
{
    if (withoutBlanks(text).empty())
        return {};
    const Json json = asJson(setting.kind, text);
    return readValue(JsonNode(json, {}), setting);
}

std::string formatValue(const Value& value)
{
    const Json json = writeValue(value);
    if (json.is_null())
        return {};
    if (json.is_string())
        return json.get<std::string>();
    const auto readsBack = [](const Json& item) {
        if (!item.is_string())
            return item.is_number();
        const auto& word = item.get_ref<const std::string&>();
        return !word.empty() && withoutBlanks(word) == word && word.find_first_of(",[{") == std::string::npos;
    };
    // Without brackets, a list of one size would read back as a size for every axis.
    const bool isPerAxis =
        std::holds_alternative<std::vector<int>>(value) || std::holds_alternative<std::vector<Padding>>(value);
    if (!json.is_array() || json.size() < (isPerAxis ? 2 : 1) || !std::all_of(json.begin(), json.end(), readsBack))
        return formatJsonLine(json);
    std::vector<std::string> items;
    for (const Json& item : json)
        items.push_back(item.is_string() ? item.get<std::string>() : formatJsonLine(item));
    return fmt::format("{}", fmt::join(items, ", "));
}

} // namespace strata
