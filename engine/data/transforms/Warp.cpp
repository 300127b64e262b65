#include "data/transforms/Grid.h"

#include <algorithm>
#include <cmath>

namespace strata::data {
namespace {

using Point = std::array<float, 3>;

/// Calls `read(point, to)` for each cell of the result, with a point that lies within the grid.
template <typename Read>
Grid warpedWith(const Grid& grid, const Grid& moves, Read read)
{
    Grid result(grid.extent, grid.white);
    for (int z = 0; z < grid.size(Depth); ++z) {
        for (int y = 0; y < grid.size(Height); ++y) {
            for (int x = 0; x < grid.size(Width); ++x) {
                const std::array cell{z, y, x};
                const float* move = &moves.values[moves.offset(z, y, x)];
                Point point{};
                for (const Axis axis : allAxes)
                    point[axis] = std::clamp<float>(cell[axis] + move[axis], 0, grid.size(axis) - 1);
                read(point, &result.values[result.offset(z, y, x)]);
            }
        }
    }
    return result;
}

} // namespace

Grid warped(const Grid& grid, const Grid& moves)
{
    return warpedWith(grid, moves, [&](const Point& point, float* to) {
        for (int corner = 0; corner < 8; ++corner) {
            std::array<int, 3> cell{};
            float weight = 1;
            for (const Axis axis : allAxes) {
                cell[axis] = static_cast<int>(point[axis]) + (corner >> axis & 1);
                weight *= 1 - std::abs(point[axis] - static_cast<float>(cell[axis]));
            }
            // A corner beyond the edge has no weight.
            for (int channel = 0; weight > 0 && channel < grid.extent.channels; ++channel)
                to[channel] += weight * grid.values[grid.offset(cell[Depth], cell[Height], cell[Width]) + channel];
        }
    });
}

Grid warpedNearest(const Grid& grid, const Grid& moves)
{
    return warpedWith(grid, moves, [&](const Point& point, float* to) {
        const auto nearest = [&](Axis axis) { return static_cast<int>(std::rint(point[axis])); };
        std::copy_n(&grid.values[grid.offset(nearest(Depth), nearest(Height), nearest(Width))], grid.extent.channels,
                    to);
    });
}

} // namespace strata::data
