#pragma once

#include "cpu/products/Convolver.h"

namespace strata::cpu {

/// How windows move over the source of a pass, and where their sums go.
///
/// Forwards there is a position for each output. Backwards, each position has a cell of the input for each phase of the
/// stride, and a tap reaches just one phase. So no zeros are multiplied, and a transposed convolution whose windows do
/// not overlap is a plain product.
class Sweep {
public:
    struct Tap {
        /// Its place in a filter.
        Index index = 0;
        Index phase = 0;
        /// From its window's first cell.
        Extent place{};
    };

    /// A thread has room for one at a time.
    Sweep(const Geometry& is, Direction direction);

    const Extent& positions() const { return m_positions; }
    Index phases() const { return product(m_phases); }
    /// In the order of their phases.
    std::span<const Tap> taps() const { return m_taps; }

    /// Cuts the positions into boxes of about that many, and into enough for the threads.
    Boxes boxes(Index wanted, Index workOfPosition) const;
    /// The cells that the windows of these positions read.
    Box sourceOf(const Box& positions) const;
    Box targetOf(const Box& positions, Index phase) const;

    /// Lists where each position's window begins in its staged source, until the calling thread's next call.
    const int* listWindows(const Box& positions, const Extent& steps) const;

private:
    Extent m_positions{};
    Extent m_phases{};
    Extent m_stride{};
    /// Where the first position's window begins, and how far it reaches.
    Extent m_start{};
    Extent m_reach{};
    std::span<Tap> m_taps;
};

/// Calls `work(positions, source)` on any thread for each box, with all channels of its source in the cache.
template <typename Work>
void forEachStagedBox(const ConvolutionPass& pass, const Sweep& sweep, const Boxes& boxes, Index workOfPosition,
                      Index cellStep, Work work)
{
    forEachItem(boxes.count(), product(boxes.largest()) * workOfPosition, [&](Index index) {
        const Box positions = boxes[index];
        const Box cells = sweep.sourceOf(positions);
        const Staged source{scratch<Staged, float>(product(cells.size()) * cellStep + vectorWidth).data(),
                            stepsOf(cells.size(), cellStep)};
        const Range channels{0, pass.is.groups * pass.sourceChannels()};
        readBox(pass.from, pass.source(), cells, channels, alongChannels(pass.factors), source);
        Lookahead::restart();
        if (index + 1 < boxes.count())
            expectBox(pass.from, pass.source(), sweep.sourceOf(boxes[index + 1]), channels);
        work(positions, source);
    });
}

/// Rows of so many floats that are walked together do not evict each other.
inline Index cellStepFor(Index floats)
{
    return floats % 128 == 0 ? spaced(floats) : floats;
}

} // namespace strata::cpu
