#pragma once

#include "cpu/Parallel.h"

namespace strata::cpu {

/// Cuts a convolution's outputs into tiles with Step cells a side, and finds each tile's cells in memory.
template <int Axes, int Step>
class Tiles {
public:
    /// An array [samples, sizes..., channels] that tiles are laid over, `before` cells ahead of its start.
    struct Image {
        float* values = nullptr;
        std::array<int, Axes> sizes{};
        std::array<int, Axes> before{};
        Index channels = 0;
    };

    Tiles(Index samples, const std::array<int, Axes>& outputs) : m_count(samples)
    {
        for (int axis = 0; axis < Axes; ++axis) {
            m_along[axis] = ceilDivide(outputs[axis], Step);
            m_count *= m_along[axis];
        }
    }

    Index count() const { return m_count; }

    /// Points `cells`, Side of them a side, at their first channels. Those beyond the image get `outside`.
    template <int Side>
    void locate(Index tile, const Image& image, float* outside, float** cells) const
    {
        std::array<int, Axes> corner{};
        for (int axis = Axes - 1; axis >= 0; --axis) {
            corner[axis] = static_cast<int>(tile % m_along[axis]) * Step - image.before[axis];
            tile /= m_along[axis];
        }
        locateAlong<Side, 0>(image, corner, tile, true, outside, cells);
    }

private:
    template <int Side, int Axis>
    static float** locateAlong(const Image& image, const std::array<int, Axes>& corner, Index row, bool inside,
                               float* outside, float** cells)
    {
        for (int at = corner[Axis]; at < corner[Axis] + Side; ++at) {
            const Index position = row * image.sizes[Axis] + at;
            const bool stillInside = inside && static_cast<unsigned>(at) < static_cast<unsigned>(image.sizes[Axis]);
            if constexpr (Axis + 1 < Axes)
                cells = locateAlong<Side, Axis + 1>(image, corner, position, stillInside, outside, cells);
            else
                *cells++ = stillInside ? image.values + position * image.channels : outside;
        }
        return cells;
    }

    std::array<int, Axes> m_along{};
    Index m_count;
};

} // namespace strata::cpu
