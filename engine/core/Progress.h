#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace strata {

/// Told often, and always on the caller's own thread, how far a long task is. `total` is 0 where it is not known.
/// To cancel the task, throw anything but an InputError: it passes through unchanged. May be empty.
using Progress = std::function<void(std::string_view task, std::int64_t done, std::int64_t total)>;

inline void report(const Progress& progress, std::string_view task, std::int64_t done, std::int64_t total = 0)
{
    if (progress)
        progress(task, done, total);
}

} // namespace strata
