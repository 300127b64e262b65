#include "settings/WorkedValue.h"

#include "core/Error.h"
#include "core/Parsing.h"
#include "settings/SettingsJson.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace strata {
namespace {

/// A result this close to a whole number is that number: 30 * 0.1 is 3.
constexpr double wholeTolerance = 1e-9;

std::optional<double> plainNumber(std::string_view text)
{
    const std::optional<double> number = parseNumber<double>(withoutBlanks(text));
    return number && std::isfinite(*number) ? number : std::nullopt;
}

/// A number in quotes is no formula, and is refused as any other text is.
bool holdsFormula(const Json& json)
{
    if (json.is_array())
        return std::any_of(json.begin(), json.end(), holdsFormula);
    if (!json.is_string())
        return false;
    const auto& text = json.get_ref<const std::string&>();
    return !withoutBlanks(text).empty() && !plainNumber(text);
}

std::string formulaText(const Json& json, bool isOutermost)
{
    if (json.is_string())
        return std::string(withoutBlanks(json.get_ref<const std::string&>()));
    if (!json.is_array())
        return formatJsonLine(json);
    std::vector<std::string> items;
    items.reserve(json.size());
    for (const Json& item : json)
        items.push_back(formulaText(item, false));
    const std::string list = fmt::format("{}", fmt::join(items, ", "));
    return isOutermost && items.size() > 1 ? list : '[' + list + ']';
}

/// Parts a text at the commas that lie outside brackets.
Json formulaItems(std::string_view text)
{
    Json items = Json::array();
    std::size_t start = 0;
    int depth = 0;
    for (std::size_t at = 0; at <= text.size(); ++at) {
        if (at < text.size() && (text[at] != ',' || depth > 0)) {
            depth += static_cast<int>(text[at] == '[') - static_cast<int>(text[at] == ']');
            continue;
        }
        const std::string_view item = withoutBlanks(text.substr(start, at - start));
        if (item.starts_with('[') && item.ends_with(']'))
            items.push_back(formulaItems(item.substr(1, item.size() - 2)));
        else if (const std::optional<double> number = plainNumber(item))
            items.push_back(*number);
        else
            items.push_back(item);
        start = at + 1;
    }
    return items;
}

double resultFor(const Setting& setting, const std::string& formula, const Variables& variables)
{
    double number = workOut(formula, variables);
    const auto refuse = [&](const std::string& need) {
        throw InputError("\"{}\" comes to {:.12g}, but must be {}.", formula, number, need);
    };
    if (setting.kind != SettingKind::Number && setting.kind != SettingKind::Numbers) {
        if (std::abs(number - std::round(number)) > wholeTolerance)
            refuse("a whole number");
        number = std::round(number);
    }
    if (!setting.range.contains(number))
        refuse(setting.range.describe());
    return number;
}

/// Gives the node's JSON with a number in place of each formula.
Json workedOut(const JsonNode& node, const Setting& setting, const Variables& variables)
{
    if (!holdsFormula(node.json()))
        return node.json();
    if (node.json().is_array()) {
        Json list = Json::array();
        for (const JsonNode& item : node.items())
            list.push_back(workedOut(item, setting, variables));
        return list;
    }
    try {
        return resultFor(setting, node.text(), variables);
    } catch (const InputError& error) {
        node.fail(error.what());
    }
}

/// Whether a padding is a word that names no value, as "same" is. Fails on a word that is no padding either.
bool isPaddingWord(const JsonNode& node, const Variables& variables)
{
    if (!node.json().is_string() || !isVariableName(node.text()) || variables.contains(node.text()))
        return false;
    std::vector<std::string> words{"same", "valid"};
    for (const auto& [name, number] : variables)
        words.push_back(name);
    return !node.choice(words).empty();
}

/// Whether a field's text is only numbers in one of the forms that parseValue() takes, such as "3x5".
bool isPlainText(std::string_view text, const Variables& variables)
{
    if (std::ranges::any_of(namesInFormula(text), [&](const std::string& name) { return variables.contains(name); }))
        return false;
    std::string rest(text);
    std::ranges::replace_if(
        rest, [](char sign) { return std::string_view(",;x×[]").find(sign) != std::string_view::npos; }, ' ');
    for (std::string_view parts = rest; !parts.empty();) {
        if (const std::string_view part = takeUntil(parts, ' '); !part.empty() && !plainNumber(part))
            return false;
    }
    return true;
}

std::string lengthComplaint()
{
    return fmt::format("A formula has at most {} characters.", maxFormulaLength);
}

} // namespace

WorkedValue WorkedValue::of(const Settings& settings, std::string_view key)
{
    return {settings.value(key), settings.formula(key)};
}

void WorkedValue::storeIn(Settings& settings, std::string_view key) const
{
    if (formula.empty())
        settings.set(key, value);
    else
        settings.setFormula(key, formula, value);
}

bool takesFormulas(const Setting& setting)
{
    const SettingKind kind = setting.kind;
    return kind == SettingKind::Integer || kind == SettingKind::Number || kind == SettingKind::Sizes ||
           kind == SettingKind::Numbers || kind == SettingKind::Padding;
}

WorkedValue readWorkedValue(const JsonNode& node, const Setting& setting, const Variables& variables)
{
    if (!takesFormulas(setting) || !holdsFormula(node.json()) ||
        (setting.kind == SettingKind::Padding && isPaddingWord(node, variables)))
        return {readValue(node, setting)};
    std::string formula = formulaText(node.json(), true);
    if (formula.size() > maxFormulaLength)
        node.fail(lengthComplaint());
    const Json numbers = workedOut(node, setting, variables);
    try {
        return {readValue(JsonNode(numbers, {}), setting), std::move(formula)};
    } catch (const InputError& error) {
        node.fail(error.what());
    }
}

WorkedValue parseWorkedValue(const Setting& setting, std::string_view text, const Variables& variables)
{
    if (!takesFormulas(setting) || isPlainText(text, variables))
        return {parseValue(setting, text)};
    if (text.size() > maxFormulaLength)
        throw InputError("{}", lengthComplaint());
    Json json = writeFormula(text);
    if (setting.kind == SettingKind::Numbers && !json.is_array())
        json = Json::array({json});
    return readWorkedValue(JsonNode(json, {}), setting, variables);
}

Json writeFormula(std::string_view formula)
{
    Json items = formulaItems(formula);
    return items.size() == 1 ? items.front() : items;
}

} // namespace strata
