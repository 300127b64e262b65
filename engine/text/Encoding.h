#pragma once

#include <string>
#include <string_view>

/// From a file's bytes to UTF-8. Encodings go by ICU's names.
namespace strata {

constexpr std::string_view westernEncoding = "windows-1252";

/// A form of Unicode, or else westernEncoding. Empty for another script, whose code pages are too alike to tell apart.
std::string detectEncoding(std::string_view bytes);

/// A byte-order mark overrules `encoding`, and is dropped. Throws InputError, which starts with `name`.
std::string decodeBytes(std::string_view bytes, const std::string& encoding, const std::string& name);

} // namespace strata
