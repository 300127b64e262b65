#include "data/transforms/WholeSample.h"

#include <algorithm>

namespace strata::data {

template <typename Value>
void WholeSample::Cells<Value>::spill()
{
    std::string_view rest(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value));
    const auto next = [&](std::span<char> into) {
        const std::size_t count = rest.copy(into.data(), into.size());
        rest.remove_prefix(count);
        return count;
    };
    // What is expected to be huge goes straight to a file.
    file = Bytes::unpack(next, "a cached sample", maxUnpackedBytes, maxUnpackedBytes, {});
    values = std::vector<Value>();
}

template <typename Value>
Grid WholeSample::Cells<Value>::read(const std::array<int, 3>& sizes, const Box& box) const
{
    Grid grid({box.sizes, channels});
    const std::int64_t rowSize = std::int64_t{box.sizes[Width]} * channels;
    std::vector<Value> stored(file ? rowSize : 0);
    float* to = grid.values.data();
    for (std::int64_t z = box.start[Depth]; z < box.start[Depth] + box.sizes[Depth]; ++z) {
        for (std::int64_t y = box.start[Height]; y < box.start[Height] + box.sizes[Height]; ++y) {
            const std::int64_t first = ((z * sizes[Height] + y) * sizes[Width] + box.start[Width]) * channels;
            if (file)
                file->read(first * sizeof(Value), {reinterpret_cast<char*>(stored.data()), rowSize * sizeof(Value)});
            to = std::copy_n(file ? stored.data() : &values[first], rowSize, to);
        }
    }
    return grid;
}

WholeSample::WholeSample(LoadedSample sample, std::array<int, 3> sizes, bool isPatched)
    : m_ownSizes(sample.input.extent.sizes),
      m_sizes(sizes),
      m_white(sample.input.white),
      m_geometry(sample.geometry),
      m_moments(Moments::of(sample.input.values)),
      m_isPatched(isPatched),
      m_input{sample.input.extent.channels, std::move(sample.input.values)}
{
    for (const Axis axis : allAxes)
        m_geometry.spacing[axis] *= static_cast<double>(m_ownSizes[axis]) / m_sizes[axis];
    if (!sample.target)
        return;
    m_target = {.values = std::vector<PixelClass>(sample.target->values.begin(), sample.target->values.end())};
    findForeground();
}

void WholeSample::findForeground()
{
    constexpr std::int64_t enoughCells = 1000;
    const std::vector<PixelClass>& classes = m_target->values;
    std::vector<std::int64_t> counts(std::ranges::max(classes) + 1);
    for (const PixelClass label : classes) {
        if (label != ignoredPixel)
            ++counts[label];
    }
    const auto background = std::ranges::max_element(counts) - counts.begin();
    m_foreground.resize(counts.size());
    std::vector<std::int64_t> skipped(counts.size());
    for (std::int64_t cell = 0; cell < std::ssize(classes); ++cell) {
        if (const PixelClass label = classes[cell];
            label != ignoredPixel && label != background && skipped[label]-- == 0) {
            m_foreground[label].push_back(cell);
            skipped[label] = counts[label] / enoughCells;
        }
    }
    std::erase_if(m_foreground, [](const std::vector<std::int64_t>& cells) { return cells.empty(); });
}

std::int64_t WholeSample::bytes() const
{
    const std::int64_t each = m_input.channels * sizeof(float) + (m_target ? sizeof(PixelClass) : 0);
    return Extent{m_ownSizes}.cells() * each;
}

void WholeSample::spill()
{
    m_input.spill();
    if (m_target)
        m_target->spill();
}

LoadedSample WholeSample::cut(const Box& box) const
{
    PartialResize inside{m_ownSizes, m_sizes, {}};
    std::array<int, 3> overhang{};
    for (const Axis axis : allAxes) {
        inside.part.start[axis] = std::max(box.start[axis], 0);
        inside.part.sizes[axis] = std::min(box.start[axis] + box.sizes[axis], m_sizes[axis]) - inside.part.start[axis];
        overhang[axis] = box.start[axis] - inside.part.start[axis];
    }
    LoadedSample patch{.input = inside.resized(m_input.read(m_ownSizes, inside.source())), .geometry = m_geometry};
    patch.input.white = m_white;
    if (m_target)
        patch.target = inside.resizedNearest(m_target->read(m_ownSizes, inside.source()));
    if (m_isPatched)
        patch.ofWhole = m_moments;
    if (inside.part.sizes != box.sizes)
        patch.cut(overhang, box.sizes, {.colour = {static_cast<float>(m_moments.mean)}});
    return patch;
}

Box WholeSample::centre(const std::array<int, 3>& patch) const
{
    Box box{.sizes = patch};
    for (const Axis axis : allAxes)
        box.start[axis] = (m_sizes[axis] - patch[axis]) / 2;
    return box;
}

Box WholeSample::draw(const std::array<int, 3>& patch, double foregroundShare, Random& random) const
{
    const bool isAimed = random.chance(foregroundShare) && !m_foreground.empty();
    std::int64_t cell = 0;
    if (isAimed) {
        const std::vector<std::int64_t>& cells = m_foreground[random.below(m_foreground.size())];
        cell = cells[random.below(cells.size())];
    }
    Box box = centre(patch);
    for (const Axis axis : {Width, Height, Depth}) {
        const auto aim = static_cast<int>((2 * (cell % m_ownSizes[axis]) + 1) * m_sizes[axis] / m_ownSizes[axis] / 2);
        cell /= m_ownSizes[axis];
        if (const int slack = m_sizes[axis] - patch[axis]; slack > 0)
            box.start[axis] = isAimed ? std::clamp(aim - patch[axis] / 2, 0, slack) : random.between(0, slack);
    }
    return box;
}

} // namespace strata::data
