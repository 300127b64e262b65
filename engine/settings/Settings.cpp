#include "settings/Settings.h"

#include "core/Text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace strata {
namespace {

std::string formatBound(double bound)
{
    const bool isCount = bound == std::floor(bound) && std::abs(bound) < 1e18;
    return isCount ? formatCount(static_cast<std::int64_t>(bound)) : fmt::format("{}", bound);
}

template <typename List>
List listOrEmpty(const Value& value)
{
    return std::holds_alternative<std::monostate>(value) ? List() : std::get<List>(value);
}

} // namespace

bool Range::contains(double number) const
{
    return (excludesLow ? number > low : number >= low) && (excludesHigh ? number < high : number <= high);
}

std::string Range::describe() const
{
    const std::string from = std::isinf(low) ? "" : (excludesLow ? "above " : "at least ") + formatBound(low);
    const std::string to = std::isinf(high) ? "" : (excludesHigh ? "below " : "at most ") + formatBound(high);
    return from.empty() || to.empty() ? from + to : from + " and " + to;
}

const Setting* Schema::find(std::string_view key) const
{
    const auto found = std::ranges::find(settings, key, &Setting::key);
    return found == settings.end() ? nullptr : &*found;
}

const Setting& Settings::setting(std::string_view key) const
{
    if (const Setting* found = m_schema->find(key))
        return *found;
    throw std::logic_error(fmt::format("\"{}\" has no setting \"{}\"", type(), key));
}

const Value& Settings::value(std::string_view key) const
{
    const auto changed = m_changed.find(key);
    return changed == m_changed.end() ? setting(key).initial : changed->second;
}

bool Settings::has(std::string_view key) const
{
    return !std::holds_alternative<std::monostate>(value(key));
}

bool Settings::isInitial(std::string_view key) const
{
    return value(key) == setting(key).initial;
}

Settings& Settings::set(std::string_view key, Value value)
{
    const Setting& target = setting(key);
    m_formulas.erase(target.key);
    if (value == target.initial || std::holds_alternative<std::monostate>(value))
        m_changed.erase(target.key);
    else
        m_changed.insert_or_assign(target.key, std::move(value));
    return *this;
}

std::string Settings::formula(std::string_view key) const
{
    const auto found = m_formulas.find(key);
    return found == m_formulas.end() ? std::string() : found->second;
}

Settings& Settings::setFormula(std::string_view key, std::string formula, Value value)
{
    set(key, std::move(value)).m_formulas.emplace(key, std::move(formula));
    return *this;
}

std::vector<double> Settings::numbers(std::string_view key) const
{
    return listOrEmpty<std::vector<double>>(value(key));
}

std::vector<std::string> Settings::texts(std::string_view key) const
{
    return listOrEmpty<std::vector<std::string>>(value(key));
}

const Schema* findSchema(const std::vector<Schema>& catalogue, std::string_view type)
{
    const auto found = std::ranges::find(catalogue, type, &Schema::type);
    return found == catalogue.end() ? nullptr : &*found;
}

} // namespace strata
