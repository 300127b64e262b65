#include "data/transforms/Grid.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace strata::data {
namespace {

/// The cell at (z, y, x) comes from the sum of the three axes' offsets. A negative one stands for the border's colour.
Grid gathered(const Grid& grid, const std::array<std::vector<std::int64_t>, 3>& offsets, const Border& border)
{
    const int channels = grid.extent.channels;
    const auto size = [&](Axis axis) { return static_cast<int>(offsets[axis].size()); };
    Grid result({{size(Depth), size(Height), size(Width)}, channels}, grid.white);
    float* to = result.values.data();
    for (const std::int64_t z : offsets[Depth]) {
        for (const std::int64_t y : offsets[Height]) {
            for (const std::int64_t x : offsets[Width]) {
                const bool isInside = (z | y | x) >= 0;
                for (int channel = 0; channel < channels; ++channel)
                    *to++ = isInside ? grid.values[z + y + x + channel] : border.colourOf(channel);
            }
        }
    }
    return result;
}

std::int64_t strideOf(const Grid& grid, Axis axis)
{
    return grid.offset(axis == Depth ? 1 : 0, axis == Height ? 1 : 0, axis == Width ? 1 : 0);
}

std::array<std::vector<std::int64_t>, 3> offsetsOf(const Grid& grid, std::array<int, 3> start, std::array<int, 3> sizes,
                                                   const Border& border = {})
{
    std::array<std::vector<std::int64_t>, 3> offsets;
    for (const Axis axis : allAxes) {
        offsets[axis].resize(sizes[axis]);
        for (int at = 0; at < sizes[axis]; ++at)
            offsets[axis][at] = border.cellFor(start[axis] + at, grid.size(axis)) * strideOf(grid, axis);
    }
    return offsets;
}

/// The cells that make one cell of a resized axis.
struct Taps {
    int first = 0;
    std::vector<float> weights;
};

/// For `count` of the `to` cells.
std::vector<Taps> tapsFor(int from, int to, int start, int count)
{
    const double scale = static_cast<double>(from) / to;
    const double reach = std::max(scale, 1.0);
    std::vector<Taps> all(count);
    for (int at = 0; at < count; ++at) {
        const double centre = (start + at + 0.5) * scale;
        auto& [first, weights] = all[at];
        first = std::max(static_cast<int>(std::lround(centre - reach)), 0);
        for (int cell = first; cell < std::min(static_cast<int>(std::lround(centre + reach)), from); ++cell)
            weights.push_back(static_cast<float>(std::max(1 - std::abs(cell + 0.5 - centre) / reach, 0.0)));
        const float sum = std::accumulate(weights.begin(), weights.end(), 0.0F);
        for (float& weight : weights)
            weight /= sum;
    }
    return all;
}

/// The grid begins at the cell `origin` of those that the taps count.
Grid resizedAlong(const Grid& grid, Axis axis, const std::vector<Taps>& all, int origin)
{
    Extent extent = grid.extent;
    extent.sizes[axis] = static_cast<int>(all.size());
    Grid result(extent, grid.white);
    const std::int64_t stride = strideOf(grid, axis);
    float* to = result.values.data();
    for (std::int64_t block = 0; block < std::ssize(grid.values); block += stride * grid.size(axis)) {
        for (const Taps& taps : all) {
            const float* from = &grid.values[block + (taps.first - origin) * stride];
            for (const float weight : taps.weights) {
                for (std::int64_t at = 0; at < stride; ++at)
                    to[at] += weight * from[at];
                from += stride;
            }
            to += stride;
        }
    }
    return result;
}

/// Adds the slice's value at a point between cells to `to`.
void interpolate(const Grid& grid, int z, double y, double x, const Border& border, float* to)
{
    const int top = static_cast<int>(std::floor(y));
    const int left = static_cast<int>(std::floor(x));
    for (const int row : {top, top + 1}) {
        for (const int column : {left, left + 1}) {
            const auto weight = static_cast<float>((1 - std::abs(y - row)) * (1 - std::abs(x - column)));
            const int fromY = border.cellFor(row, grid.size(Height));
            const int fromX = border.cellFor(column, grid.size(Width));
            for (int channel = 0; channel < grid.extent.channels; ++channel) {
                to[channel] += weight * (fromY < 0 || fromX < 0 ? border.colourOf(channel)
                                                                : grid.values[grid.offset(z, fromY, fromX) + channel]);
            }
        }
    }
}

void copyNearest(const Grid& grid, int z, double y, double x, const Border& border, float* to)
{
    const int fromY = border.cellFor(static_cast<int>(std::lround(y)), grid.size(Height));
    const int fromX = border.cellFor(static_cast<int>(std::lround(x)), grid.size(Width));
    const bool isInside = fromY >= 0 && fromX >= 0;
    for (int channel = 0; channel < grid.extent.channels; ++channel)
        to[channel] = isInside ? grid.values[grid.offset(z, fromY, fromX) + channel] : border.colourOf(channel);
}

template <auto ReadPoint>
Grid rotatedWith(const Grid& grid, double radians, double zoom, const Border& border)
{
    const double cosine = std::cos(radians) / zoom;
    const double sine = std::sin(radians) / zoom;
    const double centreY = (grid.size(Height) - 1) / 2.0;
    const double centreX = (grid.size(Width) - 1) / 2.0;
    Grid result(grid.extent, grid.white);
    for (int z = 0; z < grid.size(Depth); ++z) {
        for (int y = 0; y < grid.size(Height); ++y) {
            for (int x = 0; x < grid.size(Width); ++x) {
                ReadPoint(grid, z, centreY + cosine * (y - centreY) + sine * (x - centreX),
                          centreX + cosine * (x - centreX) - sine * (y - centreY), border,
                          &result.values[result.offset(z, y, x)]);
            }
        }
    }
    return result;
}

} // namespace

Extent Extent::of(const Shape& shape)
{
    Extent extent{.channels = shape.back()};
    std::copy_backward(shape.begin(), shape.end() - 1, extent.sizes.end());
    return extent;
}

bool holdsBytes(const Grid& grid)
{
    if (grid.white != 255)
        return false;
    // Without a branch, so that it runs on vectors.
    int others = 0;
    for (const float value : grid.values)
        others |= static_cast<float>(static_cast<int>(std::min(std::max(value, 0.0F), 255.0F))) != value ? 1 : 0;
    return others == 0;
}

int Border::cellFor(int index, int size) const
{
    if (index >= 0 && index < size)
        return index;
    if (kind == Kind::Constant)
        return -1;
    if (kind == Kind::Edge || size == 1)
        return std::clamp(index, 0, size - 1);
    const int repeated = kind == Kind::Mirror ? 1 : 0;
    const int period = 2 * (size - 1 + repeated);
    const int phase = (index % period + period) % period;
    return phase < size ? phase : period - phase - repeated;
}

Grid cut(const Grid& grid, std::array<int, 3> start, std::array<int, 3> sizes, const Border& border)
{
    return gathered(grid, offsetsOf(grid, start, sizes, border), border);
}

Grid resized(Grid grid, std::array<int, 3> sizes)
{
    const PartialResize whole{grid.extent.sizes, sizes, {.sizes = sizes}};
    return whole.resized(std::move(grid));
}

Grid resizedNearest(const Grid& grid, std::array<int, 3> sizes)
{
    return PartialResize{grid.extent.sizes, sizes, {.sizes = sizes}}.resizedNearest(grid);
}

Box PartialResize::source() const
{
    Box box = part;
    for (const Axis axis : allAxes) {
        if (from[axis] == to[axis])
            continue;
        const Taps last = tapsFor(from[axis], to[axis], part.start[axis] + part.sizes[axis] - 1, 1).front();
        box.start[axis] = tapsFor(from[axis], to[axis], part.start[axis], 1).front().first;
        box.sizes[axis] = last.first + static_cast<int>(last.weights.size()) - box.start[axis];
    }
    return box;
}

Grid PartialResize::resized(Grid cells) const
{
    const std::array origin = source().start;
    const auto resize = [&](Axis axis) {
        cells =
            resizedAlong(cells, axis, tapsFor(from[axis], to[axis], part.start[axis], part.sizes[axis]), origin[axis]);
    };
    // Shrink before growing, and take the width, whose cells are not in long runs, when the grid is smallest.
    for (const Axis axis : allAxes) {
        if (to[axis] < from[axis])
            resize(axis);
    }
    for (const Axis axis : {Width, Height, Depth}) {
        if (to[axis] > from[axis])
            resize(axis);
    }
    return cells;
}

Grid PartialResize::resizedNearest(const Grid& cells) const
{
    const std::array origin = source().start;
    std::array<std::vector<std::int64_t>, 3> offsets;
    for (const Axis axis : allAxes) {
        const std::int64_t halves = 2 * std::int64_t{to[axis]};
        for (std::int64_t at = part.start[axis]; at < part.start[axis] + part.sizes[axis]; ++at)
            offsets[axis].push_back(((2 * at + 1) * from[axis] / halves - origin[axis]) * strideOf(cells, axis));
    }
    return gathered(cells, offsets, {});
}

Grid flipped(const Grid& grid, Axis axis)
{
    auto offsets = offsetsOf(grid, {}, grid.extent.sizes);
    std::ranges::reverse(offsets[axis]);
    return gathered(grid, offsets, {});
}

Grid transposed(const Grid& grid, Axis first, Axis second)
{
    auto offsets = offsetsOf(grid, {}, grid.extent.sizes);
    std::swap(offsets[first], offsets[second]);
    return gathered(grid, offsets, {});
}

Grid rotated(const Grid& grid, double radians, double zoom, const Border& border)
{
    return rotatedWith<interpolate>(grid, radians, zoom, border);
}

Grid rotatedNearest(const Grid& grid, double radians, double zoom, const Border& border)
{
    return rotatedWith<copyNearest>(grid, radians, zoom, border);
}

Moments Moments::of(std::span<const float> values)
{
    const auto count = static_cast<double>(values.size());
    const double mean =
        std::reduce(values.begin(), values.end(), 0.0, [](double a, double b) { return a + b; }) / count;
    const double squares = std::transform_reduce(values.begin(), values.end(), 0.0, std::plus<>(),
                                                 [&](double value) { return (value - mean) * (value - mean); });
    return {mean, std::sqrt(squares / count)};
}

std::vector<float> borderMedian(const Grid& grid)
{
    std::vector<std::int64_t> cells;
    const int right = grid.size(Width) - 1;
    for (int z = 0; z < grid.size(Depth); ++z) {
        for (int y = 0; y < grid.size(Height); ++y) {
            const int step = y == 0 || y == grid.size(Height) - 1 ? 1 : std::max(right, 1);
            for (int x = 0; x <= right; x += step)
                cells.push_back(grid.offset(z, y, x));
        }
    }
    std::vector<float> medians;
    std::vector<float> values(cells.size());
    for (int channel = 0; channel < grid.extent.channels; ++channel) {
        std::ranges::transform(cells, values.begin(), [&](std::int64_t cell) { return grid.values[cell + channel]; });
        const auto middle = values.begin() + std::ssize(values) / 2;
        std::ranges::nth_element(values, middle);
        medians.push_back(values.size() % 2 == 1 ? *middle : (*middle + *std::max_element(values.begin(), middle)) / 2);
    }
    return medians;
}

} // namespace strata::data
