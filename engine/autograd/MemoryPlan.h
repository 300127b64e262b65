#pragma once

#include <cstdint>
#include <numeric>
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
    struct Place {
        int buffer = 0;
        std::int64_t offset = 0;
    };

    std::vector<Place> places;
    /// There is always at least one.
    std::vector<std::int64_t> bufferSizes;

    std::int64_t size() const { return std::reduce(bufferSizes.begin(), bufferSizes.end()); }
};

/// Places arrays in an arena so that no two that are alive together overlap, but for those that replace another.
/// The arena takes another buffer where one would grow past `largestBuffer`, which only a single array may exceed.
MemoryPlan planMemory(const std::vector<Lifetime>& arrays, std::int64_t largestBuffer = INT64_MAX);

} // namespace strata
