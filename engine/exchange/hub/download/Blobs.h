#pragma once

#include "core/Progress.h"

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

/// The files of the hub's cache, which are named by their hashes.
namespace strata::hub {

struct HubFile {
    std::string name;
    std::int64_t bytes = 0;
    /// It is a SHA-256 for a large file, and Git's SHA-1 for a small one. A cache without links has forgotten it.
    std::string hash;
};

bool isHash(std::string_view text);

/// Whether it can stand in a path and in an address as it is, and leads nowhere else.
bool isPlainName(std::string_view name);

/// Gives -1 where there is no file.
std::int64_t bytesAt(const std::filesystem::path& path);

/// Reads all of `path`, if its size is right.
bool holdsFile(const std::filesystem::path& path, const HubFile& file, const Progress& progress);

/// The lock that the hub's own clients take too, so that one process at a time writes a blob.
class BlobLock {
public:
    /// Waits for it.
    BlobLock(const std::filesystem::path& file, const Progress& progress);

private:
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> m_file;
};

} // namespace strata::hub
