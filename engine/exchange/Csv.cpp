#include "exchange/Csv.h"

namespace strata {
namespace {

bool looksLikeFormula(std::string_view text)
{
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    if (first == std::string_view::npos || std::string_view("=+-@").find(text[first]) == std::string_view::npos)
        return false;
    const bool signedNumber = (text[first] == '-' || text[first] == '+') &&
                              text.find_first_not_of("0123456789.", first + 1) == std::string_view::npos;
    return !signedNumber;
}

} // namespace

std::string csvField(std::string_view text)
{
    std::string field = looksLikeFormula(text) ? "'" : "";
    for (const char letter : text)
        field.append(letter == '"' ? 2 : 1, letter);
    // In some countries, spreadsheets part fields at semicolons.
    const bool quoted =
        field.find_first_of(",;\"\t\r\n") != std::string::npos || field.starts_with(' ') || field.ends_with(' ');
    return quoted ? '"' + field + '"' : field;
}

} // namespace strata
