#pragma once

#include "core/Progress.h"

#include <cstddef>

namespace strata {

/// Calls `work` for each index below `count`, on up to `threads` threads. The caller's thread works too, and is the
/// one that reports. The first exception ends all of them, and is passed on.
void parallelFor(std::size_t count, int threads, std::string_view task, const Progress& progress,
                 const std::function<void(std::size_t)>& work);

} // namespace strata
