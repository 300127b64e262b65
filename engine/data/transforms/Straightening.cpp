#include "data/transforms/Straightening.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/formats/Limits.h"

#include <algorithm>
#include <cmath>

namespace strata::data {

Straightening::Straightening(const Geometry& geometry, const std::array<int, 3>& storedSizes)
    : m_storedSizes(storedSizes), m_step(geometry.spacing[Depth]), m_starts(geometry.sliceOffsets)
{
    // The finest gap is kept, within reason.
    constexpr double mostRefinement = 4;
    const double length = m_starts.back()[Depth];
    for (std::size_t slice = 1; slice < m_starts.size(); ++slice)
        m_step = std::min(m_step, m_starts[slice][Depth] - m_starts[slice - 1][Depth]);
    m_step = length / std::round(length / std::max(m_step, geometry.spacing[Depth] / mostRefinement));

    double cells = 1;
    for (const Axis axis : allAxes) {
        const double step = axis == Depth ? m_step : geometry.spacing[axis];
        const auto [least, most] = std::ranges::minmax(m_starts, {}, [&](const auto& start) { return start[axis]; });
        const double size = std::round((most[axis] - least[axis]) / step) + (axis == Depth ? 1 : storedSizes[axis]);
        cells *= size;
        if (cells > maxSampleValues)
            throw InputError("its slices lie so far apart that they would fill over {} voxels.",
                             formatCount(maxSampleValues));
        m_sizes[axis] = static_cast<int>(size);
        for (std::array<double, 3>& start : m_starts)
            start[axis] = (start[axis] - least[axis]) / step;
    }
    m_slicesNear.resize(m_sizes[Depth]);
    for (int slice = 0; slice < std::ssize(m_starts); ++slice)
        m_slicesNear[std::lround(m_starts[slice][Depth])].push_back(slice);
}

void Straightening::blendSlice(const Sample& stored, int slice, float share, float* into) const
{
    const std::int64_t channels = stored.shape.back();
    const float* values = &stored.values[slice * channels * m_storedSizes[Height] * m_storedSizes[Width]];
    for (int corner = 0; corner < 4; ++corner) {
        const double down = std::floor(m_starts[slice][Height]) + (corner & 1);
        const double across = std::floor(m_starts[slice][Width]) + (corner >> 1);
        const auto weight = static_cast<float>(share * (1 - std::abs(down - m_starts[slice][Height])) *
                                               (1 - std::abs(across - m_starts[slice][Width])));
        float* to = into;
        for (int y = 0; y < m_sizes[Height] && weight > 0; ++y) {
            const std::int64_t row = std::clamp(y - static_cast<int>(down), 0, m_storedSizes[Height] - 1);
            for (int x = 0; x < m_sizes[Width]; ++x) {
                const int column = std::clamp(x - static_cast<int>(across), 0, m_storedSizes[Width] - 1);
                for (std::int64_t channel = 0; channel < channels; ++channel)
                    *to++ += weight * values[(row * m_storedSizes[Width] + column) * channels + channel];
            }
        }
    }
}

void Straightening::copyMask(const Sample& stored, int slice, float* into) const
{
    into += std::lround(m_starts[slice][Height]) * m_sizes[Width] + std::lround(m_starts[slice][Width]);
    for (std::int64_t y = 0; y < m_storedSizes[Height]; ++y) {
        std::copy_n(&stored.mask[(slice * std::int64_t{m_storedSizes[Height]} + y) * m_storedSizes[Width]],
                    m_storedSizes[Width], into + y * m_sizes[Width]);
    }
}

Sample Straightening::operator()(Sample sample) const
{
    const std::int64_t area = std::int64_t{m_sizes[Height]} * m_sizes[Width];
    const int channels = sample.shape.back();
    std::vector<float> values(m_sizes[Depth] * area * channels);
    std::vector<float> mask(sample.mask.empty() ? 0 : m_sizes[Depth] * area, ignoredPixel);
    for (int z = 0, below = 0; z < m_sizes[Depth]; ++z) {
        while (below + 2 < std::ssize(m_starts) && m_starts[below + 1][Depth] <= z)
            ++below;
        const double gap = m_starts[below + 1][Depth] - m_starts[below][Depth];
        const auto share = static_cast<float>(std::clamp((z - m_starts[below][Depth]) / gap, 0.0, 1.0));
        blendSlice(sample, below, 1 - share, &values[z * area * channels]);
        blendSlice(sample, below + 1, share, &values[z * area * channels]);
        if (!mask.empty())
            copyMask(sample, share < 0.5F ? below : below + 1, &mask[z * area]);
    }
    sample.shape = {m_sizes[Depth], m_sizes[Height], m_sizes[Width], channels};
    sample.values = std::move(values);
    sample.mask = std::move(mask);
    sample.geometry.spacing[Depth] = m_step;
    sample.geometry.sliceOffsets.clear();
    return sample;
}

void Straightening::forStoredCells(std::int64_t cell, const std::function<void(std::int64_t)>& use) const
{
    const std::int64_t row = cell / m_sizes[Width];
    for (const std::int64_t slice : m_slicesNear[row / m_sizes[Height]]) {
        const std::int64_t y = row % m_sizes[Height] - std::lround(m_starts[slice][Height]);
        const std::int64_t x = cell % m_sizes[Width] - std::lround(m_starts[slice][Width]);
        if (y >= 0 && y < m_storedSizes[Height] && x >= 0 && x < m_storedSizes[Width])
            use((slice * m_storedSizes[Height] + y) * m_storedSizes[Width] + x);
    }
}

} // namespace strata::data
