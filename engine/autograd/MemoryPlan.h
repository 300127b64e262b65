#pragma once

#include <cstdint>
#include <vector>

namespace strata {

/// An array that is needed from one instruction to another, both included.
struct Lifetime {
    std::int64_t size = 0;
    /// Both are -1 for an array that is never used.
    int first = -1;
    int last = -1;
    /// An array of the same size whose place this one may take, if that one ends where this one begins.
    int replaces = -1;
};

struct MemoryPlan {
    std::vector<std::int64_t> offsets;
    std::int64_t size = 0;
};

/// Places arrays in one arena so that no two that are alive together overlap, but for those that replace another.
MemoryPlan planMemory(const std::vector<Lifetime>& arrays);

} // namespace strata
