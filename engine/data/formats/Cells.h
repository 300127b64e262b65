#pragma once

#include <optional>
#include <string_view>

/// What R, pandas, NumPy and spreadsheets write into the cells of a table.
namespace strata::data {

/// A blank, NA, NaN, NULL, #N/A and the like, which mean nothing else.
bool isMissingValue(std::string_view text);

/// Those, and what marks a gap among numbers but may be a word among words: "None", "?", "-", "inf".
bool isMissingNumber(std::string_view text);

/// "True", "FALSE" and so on.
std::optional<bool> parseTruth(std::string_view text);

/// As parseDecimal(), and also truths as 1 and 0, sums of money, and "(3.0)" or "3.0-" as -3.
std::optional<double> parseCell(std::string_view text, char mark);
/// Under whichever decimal mark makes it a number.
std::optional<double> parseCell(std::string_view text);

/// A category or a class, whatever kind of space is in it.
std::string wordOf(std::string_view text);

/// "2024-03-01", "1/3/24", "1 Mar 2024", "09:30".
bool looksLikeDateOrTime(std::string_view text);

} // namespace strata::data
