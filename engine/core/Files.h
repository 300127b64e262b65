#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace strata {

/// The whole file. Throws InputError, naming the file, if it cannot be read or is larger than `limit` bytes.
std::string readFile(const std::filesystem::path& file, std::int64_t limit = INT64_MAX);

/// Afterwards, and after any crash on the way, the file holds either all of its old bytes or all of the new.
/// Throws std::system_error, naming the file.
void writeFileAtomically(const std::filesystem::path& file, std::string_view bytes);
/// The same for bytes that lie in several places, so that a large file needs no copy in memory.
void writeFileAtomically(const std::filesystem::path& file, std::span<const std::string_view> parts);

} // namespace strata
