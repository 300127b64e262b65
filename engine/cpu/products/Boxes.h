#pragma once

#include "cpu/products/Lookahead.h"
#include "cpu/products/Writer.h"

#include <array>

/// Every convolution works on one box of cells at a time, which it first copies into the cache with its padding.
namespace strata::cpu {

/// One number each for the samples, the depth, the height and the width. Axes that a window lacks have the size 1.
using Extent = std::array<Index, 4>;
constexpr int lastAxis = 3;

constexpr Index product(const Extent& extent)
{
    return extent[0] * extent[1] * extent[2] * extent[3];
}

constexpr Index offsetOf(const Extent& place, const Extent& steps)
{
    return place[0] * steps[0] + place[1] * steps[1] + place[2] * steps[2] + place[3] * steps[3];
}

/// The steps between the cells of a dense array of that size.
constexpr Extent stepsOf(const Extent& size, Index cellStep)
{
    return {size[1] * size[2] * size[3] * cellStep, size[2] * size[3] * cellStep, size[3] * cellStep, cellStep};
}

/// Calls `visit(place)` for each cell, the last axis fastest.
template <typename Visit>
[[gnu::always_inline]] inline void forEachPlace(const Extent& size, Visit visit)
{
    for (Index sample = 0; sample < size[0]; ++sample) {
        for (Index z = 0; z < size[1]; ++z) {
            for (Index y = 0; y < size[2]; ++y) {
                for (Index x = 0; x < size[3]; ++x)
                    visit(Extent{sample, z, y, x});
            }
        }
    }
}

/// The cells along each axis. They may lie beyond the image.
struct Box : std::array<Range, 4> {
    Extent size() const { return {(*this)[0].count, (*this)[1].count, (*this)[2].count, (*this)[3].count}; }
};

/// Cuts an image into boxes of about that many cells.
class Boxes {
public:
    /// `fewest` is what a box should have along each axis, so that its margins do not outweigh it. Where the boxes are
    /// few, there are as many for each of the `threads`.
    Boxes(const Extent& image, Index wanted, const Extent& fewest, Index threads = 1);

    Index count() const { return product(m_along); }
    const Extent& largest() const { return m_largest; }
    Box operator[](Index index) const;

private:
    Extent m_image;
    Extent m_largest{};
    Extent m_along{};
};

/// A box in the cache.
struct Staged {
    float* values = nullptr;
    Extent steps{};
};

/// Cells beyond the image become 0.
void readBox(const Reader& reader, const Extent& image, const Box& box, Range channels, Packing packing, Staged to);
/// Adds the box to the calling thread's Lookahead.
void expectBox(const Reader& reader, const Extent& image, const Box& box, Range channels);
/// Copies a box as the depth of a product. In bf16, each sample is paired with the one `partner` further on.
void readBoxAsDepth(const Reader& reader, const Extent& image, Box box, Range channels, Factors factors, Index partner,
                    Staged to);
/// Cells beyond the image are dropped.
void writeBox(const Writer& writer, const Extent& image, const Box& box, Range channels, Staged from);
/// The cells of a box that lie within the image.
Box clipped(const Extent& image, Box box);
/// Has the writer finish `sums`, a row for each of those cells, into the box. The others become 0.
void finishIntoBox(const Writer& writer, Rows sums, const Extent& image, const Box& box, Range channels, Staged to);
void addSumsOfBox(const Reader& reader, const Extent& image, const Box& box, Range channels, float* sums);

} // namespace strata::cpu
