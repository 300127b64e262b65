#pragma once

#include "settings/Formula.h"
#include "settings/Json.h"

namespace strata {

constexpr std::size_t maxFormulaLength = 500;

/// A setting's value, and the formula from which it was worked out.
struct WorkedValue {
    Value value;
    /// It is as a field shows it, "2 * width" or for a list "kernel, 1", and is empty for a plain value.
    std::string formula;

    static WorkedValue of(const Settings& settings, std::string_view key);
    void storeIn(Settings& settings, std::string_view key) const;

    bool operator==(const WorkedValue&) const = default;
};

/// Whether the setting holds numbers, any of which may be given by a formula.
bool takesFormulas(const Setting& setting);

/// These are readValue() and parseValue() with formulas.
WorkedValue readWorkedValue(const JsonNode& node, const Setting& setting, const Variables& variables);
WorkedValue parseWorkedValue(const Setting& setting, std::string_view text, const Variables& variables);

/// Gives a string, or a list of numbers and strings.
Json writeFormula(std::string_view formula);

} // namespace strata
