#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Text is UTF-8 everywhere past decodeBytes().
namespace strata::data {

/// NFC and NFD. Text that is not valid UTF-8 stays as it is.
std::string composed(std::string_view text);
std::string decomposed(std::string_view text);
/// NFKC, which has plain digits and spaces for the wide and the no-break ones.
std::string plainForm(std::string_view text);
/// The same for texts that differ only in case, spacing, underscores and hyphens between words.
std::string looseForm(std::string_view text);

/// An invalid byte gives U+FFFD.
std::u32string codePoints(std::string_view text);
std::string toUtf8(std::u32string_view points);
/// Valid UTF-8 with no control character but line breaks, whatever a file's name or content held.
std::string printable(std::string_view text);
/// In quotes and on one line, cut short if it is long.
std::string inQuotes(std::string_view text);
/// The first dozen in quotes, with commas between them.
std::string someOf(const std::vector<std::string>& texts);

/// Without spaces, tabs, no-break spaces and zero-width spaces at either end.
std::string_view trimmed(std::string_view text);
std::string lowerAscii(std::string_view text);

} // namespace strata::data
