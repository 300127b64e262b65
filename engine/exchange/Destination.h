#pragma once

#include "core/Error.h"

#include <filesystem>

namespace strata {

/// For a file that the user has named, so that a slip is told before any work is done.
inline void requireWritable(const std::filesystem::path& file)
{
    std::error_code absent;
    if (file.empty() || std::filesystem::is_directory(file, absent))
        throw InputError("\"{}\" is not the name of a file.", file.string());
    if (!std::filesystem::is_directory(std::filesystem::absolute(file).parent_path(), absent))
        throw InputError("{}: its folder does not exist.", file.string());
}

} // namespace strata
