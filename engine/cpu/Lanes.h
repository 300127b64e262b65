#pragma once

#include "cpu/Parallel.h"
#include "cpu/Vectors.h"

#include <numeric>

namespace strata::cpu {

/// Walks a [rows, channels] matrix several rows at a time, so that even three channels fill whole vectors.
/// A lane is a place within those rows, and its channel is lane % channels.
///
/// Threads take the matrix in runs of whole rows. `workFor(first, count)` is called at the start of each, and returns
/// what is then called for each of its vectors, with the index, the lane and the number of lanes.
class Lanes {
public:
    /// By default, the length of a run is left to this.
    Lanes(Index size, Index channels, Index runLength = 0)
        : m_size(size), m_channels(channels), m_width(widthFor(channels)), m_run(runLength ? runLength : 16 * m_width)
    {
        if (runLength == 0 && m_width > longEnough * 4)
            m_run = m_width;
    }

    Index width() const { return m_width; }

    /// Gives each of `Count` functions of the channel a row with its values by lane. They last until the next call.
    template <std::size_t Count, typename ValuesOf>
    float* tabulate(ValuesOf valuesOf) const
    {
        float* table = scratch<Lanes, float>(Count * m_width).data();
        for (Index channel = 0; channel < m_channels; ++channel) {
            const std::array<float, Count> values = valuesOf(channel);
            for (std::size_t row = 0; row < Count; ++row) {
                for (Index lane = channel; lane < m_width; lane += m_channels)
                    table[row * m_width + lane] = values[row];
            }
        }
        return table;
    }

    template <typename WorkFor>
    void forEachRun(WorkFor workFor) const
    {
        forEachItem(runs(), m_run,
                    [&](Index run) { along(run * m_run, lengthOf(run), workFor(run * m_run, lengthOf(run))); });
    }

    template <typename Work>
    void forEach(Work work) const
    {
        forEachRun([&](Index, Index) { return work; });
    }

    struct Terms {
        Vector first{};
        Vector second{};
    };

    /// Sums the Terms that the work returns by channel, and calls `take(channel, first, second)`.
    template <typename WorkFor, typename Take>
    void sumRuns(WorkFor workFor, Take take) const
    {
        // One thread adds up the pieces' totals, so with more threads they must be longer.
        const Pieces pieces(runs(), m_run, 128 * m_width / m_run * Pieces(runs(), m_run).threads());
        const Index perPiece = 2 * m_width;
        const std::span<double> totals = scratch<Terms, double>(pieces.count() * perPiece);
        pieces.forEach(
            [&](Index piece, Index begin, Index end) { sumPiece(begin, end, workFor, &totals[piece * perPiece]); });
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

    template <typename TermsOf, typename Take>
    void sum(TermsOf termsOf, Take take) const
    {
        sumRuns([&](Index, Index) { return termsOf; }, take);
    }

private:
    static constexpr Index longEnough = 128;

    static Index widthFor(Index channels)
    {
        const Index whole = std::lcm(channels, vectorWidth);
        return channels < longEnough ? whole * ceilDivide(longEnough, whole) : channels;
    }

    Index runs() const { return ceilDivide(m_size, m_run); }
    Index lengthOf(Index run) const { return std::min(m_run, m_size - run * m_run); }

    template <typename Work>
    [[gnu::always_inline]] void along(Index first, Index count, Work work) const
    {
        const Index width = m_width;
        const Index end = first + count;
        for (Index start = first; start < end; start += width)
            forEachVector(std::min(width, end - start),
                          [&](Index lane, auto lanes) { work(start + lane, lane, lanes); });
    }

    /// Short sums in float, for speed, go into long ones in double, for accuracy.
    template <typename WorkFor>
    void sumPiece(Index begin, Index end, WorkFor workFor, double* totals) const
    {
        const Index shortSum = 64 * m_width;
        float* first = scratch<Terms, float>(2 * m_width).data();
        float* second = first + m_width;
        std::fill_n(first, 2 * m_width, 0.0F);
        std::fill_n(totals, 2 * m_width, 0.0);
        Index summed = 0;
        const auto flush = [&] {
            vectorised(0, 2 * m_width, [=](Index lane) { totals[lane] += std::exchange(first[lane], 0); });
            summed = 0;
        };
        for (Index run = begin; run < end; ++run) {
            const auto add = [=, termsOf = workFor(run * m_run, lengthOf(run))](Index index, Index lane, auto lanes) {
                const Terms terms = termsOf(index, lane, lanes);
                store(load(first + lane, lanes) + terms.first, first + lane, lanes);
                store(load(second + lane, lanes) + terms.second, second + lane, lanes);
            };
            for (Index done = 0; done < lengthOf(run); done += shortSum) {
                const Index count = std::min(shortSum, lengthOf(run) - done);
                along(run * m_run + done, count, add);
                summed += count;
                if (summed >= shortSum)
                    flush();
            }
        }
        flush();
    }

    Index m_size;
    Index m_channels;
    Index m_width;
    Index m_run;
};

} // namespace strata::cpu
