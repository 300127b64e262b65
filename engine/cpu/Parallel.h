#pragma once

#include "core/Shape.h"
#include "cpu/Threads.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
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

/// Walks a [rows, channels] matrix several rows at a time, so that even three channels fill whole vectors.
/// A lane is a place within those rows, and its channel is lane % channels.
class Lanes {
public:
    Lanes(Index size, Index channels) : m_size(size), m_channels(channels), m_width(channels)
    {
        constexpr Index longEnough = 256;
        if (channels < longEnough) {
            const Index whole = std::lcm(channels, Index{16});
            m_width = whole * ceilDivide(longEnough, whole);
        }
    }

    /// For each of `Count` functions of the channel, its values by lane. They last until the next call.
    template <std::size_t Count, typename Values>
    std::array<const float*, Count> tabulate(Values valuesOf) const
    {
        const std::span<float> table = scratch<Lanes, float>(Count * m_width);
        for (Index channel = 0; channel < m_channels; ++channel) {
            const std::array<float, Count> values = valuesOf(channel);
            for (std::size_t row = 0; row < Count; ++row) {
                for (Index lane = channel; lane < m_width; lane += m_channels)
                    table[row * m_width + lane] = values[row];
            }
        }
        std::array<const float*, Count> rows{};
        for (std::size_t row = 0; row < Count; ++row)
            rows[row] = &table[row * m_width];
        return rows;
    }

    /// Calls `work(index, lane)` for every value.
    template <typename Work>
    void forEach(Work work) const
    {
        forEachItem(stretches(), m_width, [&](Index stretch) { along(stretch, work); });
    }

    struct Terms {
        float first = 0;
        float second = 0;
    };

    /// Sums the Terms of `termsOf(index, lane)` by channel, and calls `take(channel, first, second)`.
    template <typename TermsOf, typename Take>
    void sum(TermsOf termsOf, Take take) const
    {
        // One thread adds up the pieces' totals, so with more threads they must be longer.
        const Pieces pieces(stretches(), m_width, 128 * Pieces(stretches(), m_width).threads());
        const Index perPiece = 2 * m_width;
        const std::span<double> totals = scratch<Terms, double>(pieces.count() * perPiece);
        pieces.forEach(
            [&](Index piece, Index begin, Index end) { sumPiece(begin, end, termsOf, &totals[piece * perPiece]); });
        double* total = totals.data();
        for (Index start = perPiece; start < std::ssize(totals); start += perPiece)
            vectorised(0, perPiece, [=](Index lane) { total[lane] += total[start + lane]; });
        for (Index channel = 0; channel < m_channels; ++channel) {
            double first = 0;
            double second = 0;
            for (Index lane = channel; lane < m_width; lane += m_channels) {
                first += total[lane];
                second += total[m_width + lane];
            }
            take(channel, first, second);
        }
    }

private:
    Index stretches() const { return ceilDivide(m_size, m_width); }

    template <typename Work>
    void along(Index stretch, Work work) const
    {
        const Index start = stretch * m_width;
        vectorised(0, std::min(m_width, m_size - start), [=](Index lane) { work(start + lane, lane); });
    }

    /// Short sums in float, for speed, go into long ones in double, for accuracy.
    template <typename TermsOf>
    void sumPiece(Index begin, Index end, TermsOf termsOf, double* totals) const
    {
        constexpr Index shortSum = 64;
        float* first = scratch<Terms, float>(2 * m_width).data();
        float* second = first + m_width;
        std::fill_n(totals, 2 * m_width, 0.0);
        for (; begin < end; begin += shortSum) {
            std::fill_n(first, 2 * m_width, 0.0F);
            for (Index stretch = begin; stretch < std::min(end, begin + shortSum); ++stretch) {
                along(stretch, [=](Index index, Index lane) {
                    const Terms terms = termsOf(index, lane);
                    first[lane] += terms.first;
                    second[lane] += terms.second;
                });
            }
            vectorised(0, 2 * m_width, [=](Index lane) { totals[lane] += first[lane]; });
        }
    }

    Index m_size;
    Index m_channels;
    Index m_width;
};

} // namespace strata::cpu
