#pragma once

#include "core/Shape.h"

#include <array>
#include <span>
#include <vector>

namespace strata::data {

enum Axis { Depth, Height, Width };

inline constexpr std::array allAxes{Depth, Height, Width};

/// Any sample's shape as [D, H, W, C], where an axis that it lacks has size 1. So each step is written once, for
/// sequences, images and volumes.
struct Extent {
    std::array<int, 3> sizes{1, 1, 1};
    int channels = 1;

    /// Of a shape that ends in channels, and has at most four axes.
    static Extent of(const Shape& shape);

    std::int64_t cells() const { return std::int64_t{sizes[Depth]} * sizes[Height] * sizes[Width]; }
    std::int64_t values() const { return cells() * channels; }

    bool operator==(const Extent&) const = default;
};

/// Some cells of a grid. It may reach outside it.
struct Box {
    std::array<int, 3> start{};
    std::array<int, 3> sizes{1, 1, 1};
};

struct Grid {
    Extent extent;
    std::vector<float> values;
    /// What unit scaling divides by.
    float white = 1;

    Grid() = default;
    explicit Grid(const Extent& of, float whiteLevel = 1) : extent(of), values(of.values()), white(whiteLevel) {}

    int size(Axis axis) const { return extent.sizes[axis]; }
    std::int64_t offset(int z, int y, int x) const
    {
        return ((std::int64_t{z} * size(Height) + y) * size(Width) + x) * extent.channels;
    }
};

/// Whether it holds 8-bit pixels, in whatever type of number they were stored.
bool holdsBytes(const Grid& grid);

/// What lies beyond the edge of a grid.
struct Border {
    enum class Kind {
        Constant,
        /// The nearest cell.
        Edge,
        /// Mirrored about the last cell: c b | a b c.
        Reflect,
        /// Mirrored about the edge: b a | a b c.
        Mirror
    };

    Kind kind = Kind::Constant;
    /// For Constant: a value for each channel, or one for all.
    std::vector<float> colour{0};

    /// The cell that stands for `index` on an axis of `size`, or -1 for the colour.
    int cellFor(int index, int size) const;
    float colourOf(int channel) const { return colour[colour.size() == 1 ? 0 : channel]; }
};

/// The box of `sizes` that starts at `start`. It may reach outside the grid.
Grid cut(const Grid& grid, std::array<int, 3> start, std::array<int, 3> sizes, const Border& border = {});

/// Linear interpolation that averages as it shrinks, like Pillow's bilinear filter.
Grid resized(Grid grid, std::array<int, 3> sizes);
/// Each cell is a copy of the nearest one, so that class numbers are never blended.
Grid resizedNearest(const Grid& grid, std::array<int, 3> sizes);

/// One box of a resized grid, made without the rest.
struct PartialResize {
    std::array<int, 3> from;
    std::array<int, 3> to;
    /// It lies within `to`.
    Box part;

    /// The cells that it is made of.
    Box source() const;
    /// Both take those cells, and give what their namesakes above would.
    Grid resized(Grid cells) const;
    Grid resizedNearest(const Grid& cells) const;
};

Grid flipped(const Grid& grid, Axis axis);
Grid transposed(const Grid& grid, Axis first, Axis second);
/// Turns every slice about its centre, and enlarges it by `zoom`.
Grid rotated(const Grid& grid, double radians, double zoom, const Border& border);
Grid rotatedNearest(const Grid& grid, double radians, double zoom, const Border& border);

/// Each cell is read from as far away as `moves` says, which has a channel for each axis. The edge repeats.
Grid warped(const Grid& grid, const Grid& moves);
Grid warpedNearest(const Grid& grid, const Grid& moves);

/// Of all values together.
struct Moments {
    double mean = 0;
    double deviation = 1;

    static Moments of(std::span<const float> values);
};

/// For each channel, the median of the outermost cells of the slices: the paper of a text line.
std::vector<float> borderMedian(const Grid& grid);

/// As Pillow weighs red, green and blue.
inline float luminance(const float* rgb)
{
    return 0.299F * rgb[0] + 0.587F * rgb[1] + 0.114F * rgb[2];
}

} // namespace strata::data
