#include "cpu/products/Sweep.h"

#include <limits>
#include <stdexcept>

namespace strata::cpu {
namespace {

/// Along one axis: the phase that a tap reaches, and how far from a position's own cell it reads. A tap that only ever
/// meets padding is drawn in to the nearest place where that still holds, so no dilation makes a box much larger than
/// the image.
std::pair<Index, Index> phaseAndOffset(const WindowAxis& axis, Index tap, Direction direction)
{
    const Index shift = tap * axis.dilation - axis.padding.before;
    if (direction == Direction::Forward)
        return {0, std::clamp<Index>(shift, -Index{axis.output() - 1} * axis.stride - 1, axis.input)};
    const Index phase = (shift % axis.stride + axis.stride) % axis.stride;
    return {phase,
            std::clamp<Index>((phase - shift) / axis.stride, -ceilDivide(axis.input, axis.stride), axis.output())};
}

} // namespace

Sweep::Sweep(const Geometry& is, Direction direction) : m_taps(scratch<Sweep, Tap>(is.taps))
{
    const bool forward = direction == Direction::Forward;
    for (int index = 0; index <= lastAxis; ++index) {
        const WindowAxis& axis = is.axes[index];
        m_positions[index] = forward ? axis.output() : ceilDivide(axis.input, axis.stride);
        m_phases[index] = forward ? 1 : axis.stride;
        m_stride[index] = forward ? axis.stride : 1;
        const auto [low, high] = std::minmax(
            {phaseAndOffset(axis, 0, direction).second, phaseAndOffset(axis, axis.size - 1, direction).second});
        m_start[index] = low;
        m_reach[index] = high - low + 1;
    }
    Index next = 0;
    forEachPlace(is.kernel, [&](const Extent& place) {
        Tap& tap = m_taps[next] = {.index = next};
        for (int axis = 0; axis <= lastAxis; ++axis) {
            const auto [phase, offset] = phaseAndOffset(is.axes[axis], place[axis], direction);
            tap.phase = tap.phase * m_phases[axis] + phase;
            tap.place[axis] = offset - m_start[axis];
        }
        ++next;
    });
    std::ranges::sort(m_taps, {}, [](const Tap& tap) { return std::pair(tap.phase, tap.index); });
}

Boxes Sweep::boxes(Index wanted, Index workOfPosition) const
{
    const Index all = product(m_positions);
    const Index threads = Pieces(all, workOfPosition).threads();
    Extent fewest{};
    for (int axis = 0; axis <= lastAxis; ++axis)
        fewest[axis] = std::max<Index>((m_reach[axis] - 1) / m_stride[axis], 1);
    return {m_positions, std::min(wanted, ceilDivide(all, threads)), fewest, threads};
}

Box Sweep::sourceOf(const Box& positions) const
{
    Box cells;
    for (int axis = 0; axis <= lastAxis; ++axis) {
        const Range& own = positions[axis];
        const Index first = own.first * m_stride[axis] + m_start[axis];
        // Windows of one cell leave out those between them.
        cells[axis] = m_reach[axis] == 1 ? Range{first, own.count, m_stride[axis]}
                                         : Range{first, (own.count - 1) * m_stride[axis] + m_reach[axis]};
    }
    return cells;
}

Box Sweep::targetOf(const Box& positions, Index phase) const
{
    Box cells;
    for (int axis = lastAxis; axis >= 0; --axis) {
        const Index phases = m_phases[axis];
        cells[axis] = {positions[axis].first * phases + phase % phases, positions[axis].count, phases};
        phase /= phases;
    }
    return cells;
}

const int* Sweep::listWindows(const Box& positions, const Extent& steps) const
{
    if (sourceOf(positions)[0].count * steps[0] > std::numeric_limits<int>::max())
        throw std::length_error("the windows of a convolution span more than 2 billion values");
    Extent strides = steps;
    for (int axis = 0; axis <= lastAxis; ++axis)
        strides[axis] *= m_reach[axis] == 1 ? 1 : m_stride[axis];
    Extent lines = positions.size();
    int* windows = scratch<Sweep, int>(product(lines)).data();
    const Index width = std::exchange(lines[lastAxis], 1);
    int* line = windows;
    forEachPlace(lines, [&, step = static_cast<int>(strides[lastAxis])](const Extent& place) {
        const auto start = static_cast<int>(offsetOf(place, strides));
        vectorised(0, width, [=](Index x) { line[x] = start + static_cast<int>(x) * step; });
        line += width;
    });
    return windows;
}

} // namespace strata::cpu
