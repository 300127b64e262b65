#pragma once

#include "core/Shape.h"
#include "cpu/Threads.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

/// The loops that the CPU's operations are made of.
namespace strata::cpu {

/// Calls `work(begin, end)` for pieces of the items, on any thread.
template <typename Work>
void inPieces(Index count, Index itemSize, Work work, Index fewestItems = 1)
{
    Pieces(count, itemSize, fewestItems).forEach([&](Index, Index begin, Index end) { work(begin, end); });
}

template <typename Work>
void forEachItem(Index count, Index itemSize, Work work)
{
    inPieces(count, itemSize, [&](Index begin, Index end) {
        for (Index item = begin; item < end; ++item)
            work(item);
    });
}

/// One vectorised loop on the calling thread. No index may read what another writes.
template <typename Work>
void vectorised(Index begin, Index end, Work work)
{
#pragma omp simd
    for (Index index = begin; index < end; ++index)
        work(index);
}

template <typename Work>
void forEachValue(Index count, Work work)
{
    inPieces(count, 1, [&](Index begin, Index end) { vectorised(begin, end, work); });
}

/// Memory of the calling thread, on a cache line, that lasts until it next asks under the same `Use`. It only ever
/// grows, so after the first step nothing is allocated. What has never been written is 0.
template <typename Use, typename Item>
std::span<Item> scratch(Index count)
{
    struct alignas(64) Line {
        std::array<Item, 64 / sizeof(Item)> items;
    };
    thread_local std::vector<Line> lines;
    if (const auto needed = ceilDivide<std::size_t>(count * sizeof(Item), sizeof(Line)); lines.size() < needed)
        lines = std::vector<Line>(needed);
    return {reinterpret_cast<Item*>(lines.data()), static_cast<std::size_t>(count)};
}

/// An odd number of cache lines, so that rows which are walked together do not evict each other.
inline Index spaced(Index floats)
{
    return (ceilDivide<Index>(floats, 16) | 1) * 16;
}

} // namespace strata::cpu
