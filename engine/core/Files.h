#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace strata {

/// The whole file. Throws InputError, naming the file, if it is absent or larger than `limit` bytes, and
/// ReadError if it cannot be read.
std::string readFile(const std::filesystem::path& file, std::int64_t limit = INT64_MAX);

/// The absolute path that writing to `file` would reach, with no link or ".." in it. The file need not exist.
std::filesystem::path targetOf(const std::filesystem::path& file);

/// Afterwards, and after any crash on the way, the file holds either all of its old bytes or all of the new.
/// Throws std::system_error, naming the file.
void writeFileAtomically(const std::filesystem::path& file, std::string_view bytes);
/// The same for bytes that lie in several places, so that a large file needs no copy in memory.
void writeFileAtomically(const std::filesystem::path& file, std::span<const std::string_view> parts);

} // namespace strata
