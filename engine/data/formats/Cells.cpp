#include "data/formats/Cells.h"

#include "data/formats/Decimal.h"
#include "data/formats/Unicode.h"

#include <algorithm>
#include <string>
#include <unordered_set>

namespace strata::data {
namespace {

/// Longer than any spelling of a gap or a truth.
constexpr std::size_t longestSpelling = 12;

std::string withoutCurrency(std::string_view text)
{
    std::string bare(text);
    for (const std::string_view sign : {"$", "€", "£", "¥", "₹"}) {
        if (const std::size_t at = bare.find(sign); at != std::string::npos) {
            const std::string_view before = trimmed(text.substr(0, at));
            const std::string_view after = trimmed(text.substr(at + sign.size()));
            return before.size() <= 1 || after.size() <= 1 ? std::string(before).append(after) : bare;
        }
    }
    return bare;
}

} // namespace

bool isMissingValue(std::string_view text)
{
    static const std::unordered_set<std::string_view> spellings{
        "",        "NA",      "N/A",    "n/a",     "N/a",     "<NA>",     "NaN",      "nan",        "NAN",
        "-nan",    "-NaN",    "NaT",    "NULL",    "null",    "\\N",      "#N/A",     "#NA",        "#N/A N/A",
        "#DIV/0!", "#VALUE!", "#NUM!",  "#REF!",   "#NAME?",  "#NULL!",   "#NV",      "#WERT!",     "#ERROR!",
        "#SPILL!", "#CALC!",  "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN", "NA_real_", "NA_integer_"};
    text = trimmed(text);
    return text.size() <= longestSpelling && spellings.contains(text);
}

bool isMissingNumber(std::string_view text)
{
    static const std::unordered_set<std::string_view> spellings{
        "?",    "-",    "--",  "---",  "–",       "—",       ".",   "..",   "na",   "n.a.",     "nd",
        "n.d.", "none", "nil", "null", "missing", "unknown", "inf", "-inf", "+inf", "infinity", "-infinity"};
    text = trimmed(text);
    return text.size() <= longestSpelling && (isMissingValue(text) || spellings.contains(lowerAscii(text)));
}

std::optional<bool> parseTruth(std::string_view text)
{
    text = trimmed(text);
    const std::string word = lowerAscii(text.substr(0, longestSpelling));
    return word == "true" || word == "false" ? std::optional(word == "true") : std::nullopt;
}

std::optional<double> parseCell(std::string_view text, char mark)
{
    if (const std::optional<double> number = parseDecimal(text, mark))
        return number;
    if (const std::optional<bool> truth = parseTruth(text))
        return *truth ? 1 : 0;
    const bool hasWideDigits = text.find("\xEF\xBC") != std::string_view::npos; // U+FF00 to U+FF3F
    const std::string bare = withoutCurrency(trimmed(hasWideDigits ? plainForm(text) : std::string(text)));
    if (bare.starts_with('(') && bare.ends_with(')'))
        return parseDecimal("-" + std::string(trimmed(bare.substr(1, bare.size() - 2))), mark);
    if (bare.ends_with('-'))
        return parseDecimal("-" + bare.substr(0, bare.size() - 1), mark);
    return parseDecimal(bare, mark);
}

std::optional<double> parseCell(std::string_view text)
{
    const std::optional<double> number = parseCell(text, '.');
    return number ? number : parseCell(text, ',');
}

std::string wordOf(std::string_view text)
{
    std::string word = composed(text);
    for (const std::string_view space : {"\u00A0", "\u202F", "\t"}) {
        for (std::size_t at = word.find(space); at != std::string::npos; at = word.find(space, at))
            word.replace(at, space.size(), " ");
    }
    return word;
}

bool looksLikeDateOrTime(std::string_view text)
{
    constexpr std::string_view digits = "0123456789";
    const bool hasLetters = text.find_first_not_of("0123456789-/.: ") != std::string_view::npos;
    int runs = 0;
    bool hasYearOrMinutes = false;
    for (std::size_t at = text.find_first_of(digits); at != std::string_view::npos; ++runs) {
        const std::string_view run = text.substr(at, text.find_first_not_of(digits, at) - at);
        const bool isYear = run.size() == 4 && (run.starts_with("19") || run.starts_with("20"));
        hasYearOrMinutes = hasYearOrMinutes || isYear || (run.size() == 2 && runs > 0 && text[at - 1] == ':');
        at = text.find_first_of(digits, at + run.size());
    }
    const bool namesMonth = runs == 2 && std::ranges::count(text, '-') == 2 && text.size() <= 9; // 1-Mar-24
    return (runs >= 2 && hasYearOrMinutes) || (runs >= 3 && !hasLetters) || (namesMonth && hasLetters);
}

} // namespace strata::data
