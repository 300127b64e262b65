#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

/// Formulas such as "2 * width": numbers and names, joined by + - * / and parentheses.
namespace strata {

using Variables = std::map<std::string, double, std::less<>>;

constexpr int maxFormulaNesting = 32;

/// Gives a finite number, or throws InputError with the cause alone.
double workOut(std::string_view formula, const Variables& variables);

/// A name has letters, digits and underscores, and does not begin with a digit.
bool isVariableName(std::string_view text);

/// These two take any text, such as a list of formulas. A name that is used twice is listed twice.
std::vector<std::string> namesInFormula(std::string_view formula);
std::string withNameReplaced(std::string_view formula, std::string_view name, std::string_view replacement);

} // namespace strata
