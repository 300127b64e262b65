#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace strata::data {

/// A number as people write it: "-1.5e3", "1,234.5", "1 234,5", "12%". `mark` is the decimal mark, and the other of
/// point and comma may part thousands. None for anything else, NaN and infinity included.
std::optional<double> parseDecimal(std::string_view text, char mark = '.');

/// Whether it is a number under either decimal mark.
bool looksNumeric(std::string_view text);

/// "7", "-2" and "007", but not "7.0".
bool isWholeNumber(std::string_view text);

/// Whole numbers by value, before all other texts by code point.
bool labelPrecedes(const std::string& left, const std::string& right);

} // namespace strata::data
