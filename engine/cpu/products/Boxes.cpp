#include "cpu/products/Boxes.h"

namespace strata::cpu {
namespace {

/// Those of a range's places that lie within an axis of that length, counted from its first.
Range insideOf(const Range& range, Index length)
{
    const auto reaching = [&](Index place) {
        const Index distance = std::max<Index>(place - range.first, 0);
        return std::min(range.step == 1 ? distance : ceilDivide(distance, range.step), range.count);
    };
    return {reaching(0), reaching(length) - reaching(0)};
}

/// Calls `visit(offset, cells)` for what lies within the image of each line of the box, or of each plane or the whole
/// box where its lines follow each other on both sides.
template <typename Visit>
void forEachLine(const Extent& image, const Box& box, const Extent& stagedSteps, Visit visit)
{
    Extent first{}, size{}, corner{}, imageSteps = stepsOf(image, 1);
    Index start = 0;
    for (int axis = 0; axis <= lastAxis; ++axis) {
        const Range inside = insideOf(box[axis], image[axis]);
        first[axis] = inside.first;
        size[axis] = inside.count;
        corner[axis] = box[axis].first + inside.first * box[axis].step;
        start += corner[axis] * imageSteps[axis];
        imageSteps[axis] *= box[axis].step;
    }
    Index length = std::exchange(size[lastAxis], 1);
    for (int axis = lastAxis - 1; axis >= 0; --axis) {
        if (imageSteps[axis] != length * imageSteps[lastAxis] || stagedSteps[axis] != length * stagedSteps[lastAxis])
            break;
        length *= std::exchange(size[axis], 1);
    }
    if (length == 0)
        return;
    forEachPlace(size, [&, offset = offsetOf(first, stagedSteps)](const Extent& place) {
        visit(offset + offsetOf(place, stagedSteps),
              Range{start + offsetOf(place, imageSteps), length, imageSteps[lastAxis]});
    });
}

void clear(float* values, Index count)
{
    forEachVector(count, [=](Index i, auto lanes) { store(Vector{}, values + i, lanes); });
}

/// Zeroes the cells that lie beyond the image, along this axis and the later ones.
void clearMargins(const Extent& image, const Box& box, Staged staged, int axis = 0)
{
    const Range inside = insideOf(box[axis], image[axis]);
    const Index step = staged.steps[axis];
    const Index end = inside.first + inside.count;
    clear(staged.values, inside.first * step);
    clear(staged.values + end * step, (box[axis].count - end) * step);
    for (Index place = inside.first; axis < lastAxis && place < end; ++place)
        clearMargins(image, box, {staged.values + place * step, staged.steps}, axis + 1);
}

} // namespace

Boxes::Boxes(const Extent& image, Index wanted, const Extent& fewest, Index threads) : m_image(image)
{
    for (int axis = 0; axis <= lastAxis; ++axis)
        m_largest[axis] = std::min(fewest[axis], image[axis]);
    for (int axis = lastAxis; axis >= 0; --axis) {
        const Index room = std::clamp(wanted / (product(m_largest) / m_largest[axis]), m_largest[axis], image[axis]);
        // A box may be a little too large, rather than leave a sliver for another.
        m_along[axis] = std::max<Index>((image[axis] + room * 3 / 4) / room, 1);
        m_largest[axis] = ceilDivide(image[axis], m_along[axis]);
    }
    while (count() < 8 * threads && count() % threads != 0 && m_along[0] < image[0])
        m_largest[0] = ceilDivide(image[0], ++m_along[0]);
}

Box Boxes::operator[](Index index) const
{
    Box box;
    for (int axis = lastAxis; axis >= 0; --axis) {
        const Index first = m_image[axis] * (index % m_along[axis]) / m_along[axis];
        box[axis] = {first, m_image[axis] * (index % m_along[axis] + 1) / m_along[axis] - first};
        index /= m_along[axis];
    }
    return box;
}

void readBox(const Reader& reader, const Extent& image, const Box& box, Range channels, Packing packing, Staged to)
{
    if (packing != Packing::SecondOfPair)
        clearMargins(image, box, to);
    forEachLine(image, box, to.steps, [&](Index offset, Range cells) {
        reader.copy(cells, channels, packing, {to.values + offset, to.steps[lastAxis]});
    });
}

void expectBox(const Reader& reader, const Extent& image, const Box& box, Range channels)
{
    forEachLine(image, box, stepsOf(box.size(), 1), [&](Index, Range cells) { reader.expect(cells, channels); });
}

void readBoxAsDepth(const Reader& reader, const Extent& image, Box box, Range channels, Factors factors, Index partner,
                    Staged to)
{
    readBox(reader, image, box, channels, factors == Factors::Fp32 ? Packing::Fp32 : Packing::FirstOfPair, to);
    box[0].first += partner;
    if (factors == Factors::Bf16Pairs)
        readBox(reader, image, box, channels, Packing::SecondOfPair, to);
}

void writeBox(const Writer& writer, const Extent& image, const Box& box, Range channels, Staged from)
{
    forEachLine(image, box, from.steps, [&](Index offset, Range cells) {
        writer.write({from.values + offset, from.steps[lastAxis]}, cells, channels);
    });
}

Box clipped(const Extent& image, Box box)
{
    for (int axis = 0; axis <= lastAxis; ++axis) {
        const Range inside = insideOf(box[axis], image[axis]);
        box[axis] = box[axis].part(inside.first, inside.count);
    }
    return box;
}

void finishIntoBox(const Writer& writer, Rows sums, const Extent& image, const Box& box, Range channels, Staged to)
{
    clearMargins(image, box, to);
    forEachLine(image, box, to.steps, [&](Index offset, Range cells) {
        writer.finish(sums, cells.count, channels, {to.values + offset, to.steps[lastAxis]});
        sums = sums.from(cells.count);
    });
}

void addSumsOfBox(const Reader& reader, const Extent& image, const Box& box, Range channels, float* sums)
{
    forEachLine(image, box, stepsOf(box.size(), 1), [&](Index, Range cells) { reader.addSums(cells, channels, sums); });
}

} // namespace strata::cpu
