#pragma once

#include "cpu/Parallel.h"

namespace strata::cpu {

/// Walks the windows of a pool, treating every input as a volume.
class Windows {
public:
    /// The input cells of one window, padding left out.
    struct Cells {
        struct Cell {
            /// From the window's first cell, in values.
            Index offset = 0;
            /// Its place in the whole window.
            float tap = 0;
        };

        /// The index of the first cell's first channel.
        Index start = 0;
        std::span<const Cell> all;
    };

    Windows(const Window& window, Index channels) : m_channels(channels)
    {
        std::ranges::copy_backward(window, m_axes.end());
        for (const WindowAxis& axis : m_axes)
            m_taps *= axis.size;
    }

    /// Lines run along the last axis, and are counted through all samples.
    Index inputLineSize() const { return m_axes[2].input * m_channels; }
    Index outputLineSize() const { return m_axes[2].output() * m_channels; }

    /// Calls `visit(output, cells)` for each window of a line of the output, where `output` is the index of a first
    /// channel.
    template <typename Visit>
    void forEachIn(Index line, Visit visit) const
    {
        const auto& [deep, high, wide] = m_axes;
        const std::span<Cells::Cell> list = scratch<Windows, Cells::Cell>(m_taps);
        const Index plane = line / high.output();
        const Span depth(deep, static_cast<int>(plane % deep.output()));
        const Span height(high, static_cast<int>(line % high.output()));
        const Index lineStart = offsetOf(plane / deep.output() * deep.input + depth.first, height.first, 0);
        const int count = wide.output();
        Index output = line * count * m_channels;
        Cells cells;
        Span listed;
        for (int x = 0; x < count; ++x, output += m_channels) {
            const Span width(wide, x);
            // Away from the edges, neighbours have the same list.
            if (width.firstTap != listed.firstTap || width.count != listed.count)
                cells.all = list.first(write(depth, height, listed = width, list.data()));
            cells.start = lineStart + width.first * m_channels;
            visit(output, cells);
        }
    }

    /// Calls `visit(outputLine, tap)` for each line of windows that covers a line of the input, with the first tap
    /// that meets it.
    template <typename Visit>
    void forEachCovering(Index line, Visit visit) const
    {
        const auto& [deep, high, wide] = m_axes;
        const Index plane = line / high.input;
        covering(deep, plane % deep.input, [&](Index z, Index zTap) {
            covering(m_axes[1], line % m_axes[1].input, [&](Index y, Index yTap) {
                visit((plane / m_axes[0].input * m_axes[0].output() + z) * m_axes[1].output() + y,
                      (zTap * m_axes[1].size + yTap) * m_axes[2].size);
            });
        });
    }

private:
    /// The input cells that one window covers on one axis.
    struct Span {
        int first = 0;
        int firstTap = 0;
        int count = 0;

        Span() = default;
        Span(const WindowAxis& axis, int output)
        {
            const int corner = output * axis.stride - axis.padding.before;
            first = std::max(corner, 0);
            firstTap = first - corner;
            count = std::min(corner + axis.size, axis.input) - first;
        }
    };

    template <typename Visit>
    static void covering(const WindowAxis& axis, Index cell, Visit visit)
    {
        cell += axis.padding.before;
        for (Index window = std::min<Index>(cell / axis.stride, axis.output() - 1);
             window >= 0 && cell - window * axis.stride < axis.size; --window)
            visit(window, cell - window * axis.stride);
    }

    Index offsetOf(Index z, Index y, Index x) const
    {
        return ((z * m_axes[1].input + y) * m_axes[2].input + x) * m_channels;
    }

    std::size_t write(Span depth, Span height, Span width, Cells::Cell* list) const
    {
        std::size_t count = 0;
        for (int z = 0; z < depth.count; ++z) {
            for (int y = 0; y < height.count; ++y) {
                const int row = (depth.firstTap + z) * m_axes[1].size + height.firstTap + y;
                for (int x = 0; x < width.count; ++x)
                    list[count++] = {.offset = offsetOf(z, y, x),
                                     .tap = static_cast<float>(row * m_axes[2].size + width.firstTap + x)};
            }
        }
        return count;
    }

    std::array<WindowAxis, 3> m_axes;
    Index m_channels;
    Index m_taps = 1;
};

} // namespace strata::cpu
