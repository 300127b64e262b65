#pragma once

#include "cpu/Parallel.h"

namespace strata::cpu {

/// Walks the windows of a pool or a kernel without dilation, treating every input as a volume.
class Windows {
public:
    /// The input cells of one window, padding left out.
    struct Cells {
        struct Cell {
            /// From the window's first cell, in values.
            Index offset = 0;
            /// Its place in the whole window.
            int tap = 0;
        };

        /// The index of the first cell's first channel.
        Index start = 0;
        std::span<const Cell> all;
    };

    Windows(const Window& window, Index channels) : m_channels(channels)
    {
        std::ranges::copy_backward(window, m_axes.end());
        for (const WindowAxis& axis : m_axes) {
            m_inputSize *= axis.input;
            m_outputSize *= axis.output();
            m_taps *= axis.size;
        }
    }

    /// Of one sample.
    Index inputSize() const { return m_inputSize; }
    Index taps() const { return m_taps; }

    /// Whether each input cell is in exactly one window.
    bool tileTheInput() const
    {
        return std::ranges::all_of(m_axes, [](const WindowAxis& axis) {
            return axis.size == axis.stride && axis.padding == Padding{} && axis.input % axis.size == 0;
        });
    }

    /// Calls `visit(output, cells)` for each window of one sample, where `output` is the index of a first channel.
    template <typename Visit>
    void forEachOf(Index sample, Visit visit) const
    {
        const auto& [deep, high, wide] = m_axes;
        const std::array outputs = {deep.output(), high.output(), wide.output()};
        const std::span<Cells::Cell> list = scratch<Windows, Cells::Cell>(m_taps);
        Index output = sample * m_outputSize;
        for (int line = 0; line < outputs[0] * outputs[1]; ++line) {
            const Span depth(deep, line / outputs[1]);
            const Span height(high, line % outputs[1]);
            const Index lineStart = sample * m_inputSize + offsetOf(depth.first, height.first, 0);
            Cells cells;
            Span listed;
            for (int x = 0; x < outputs[2]; ++x, output += m_channels) {
                const Span width(wide, x);
                // Away from the edges, neighbours have the same list.
                if (width.firstTap != listed.firstTap || width.count != listed.count)
                    cells.all = list.first(write(depth, height, listed = width, list.data()));
                cells.start = lineStart + width.first * m_channels;
                visit(output, cells);
            }
        }
    }

    /// Each sample of `cleared`, if given, is zeroed just before its turn, which leaves it in the cache.
    template <typename Visit>
    void forEach(Index samples, float* cleared, Visit visit) const
    {
        forEachItem(samples, m_inputSize, [&](Index sample) {
            if (cleared)
                std::fill_n(cleared + sample * m_inputSize, m_inputSize, 0.0F);
            forEachOf(sample, visit);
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
                    list[count++] = {.offset = offsetOf(z, y, x), .tap = row * m_axes[2].size + width.firstTap + x};
            }
        }
        return count;
    }

    std::array<WindowAxis, 3> m_axes;
    Index m_channels;
    Index m_inputSize = m_channels;
    Index m_outputSize = m_channels;
    Index m_taps = 1;
};

} // namespace strata::cpu
