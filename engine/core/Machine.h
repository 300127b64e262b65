#pragma once

#include <cstdint>
#include <limits>
#include <string>

/// What this process may use of the machine, a container's limits included.
namespace strata {

/// Physical cores: a second hardware thread on a core does not speed up vector arithmetic.
int usableCores();

/// Bytes that can be allocated without swapping.
std::int64_t availableMemory();

std::string processorName();

/// What Linux's control groups allow: a container's, or a service's and those above it.
struct GroupLimits {
    int cores = std::numeric_limits<int>::max();
    std::int64_t freeBytes = std::numeric_limits<std::int64_t>::max();
};

/// Reads /proc and /sys under `root`.
GroupLimits groupLimits(const std::string& root = {});

} // namespace strata
