#include "data/transforms/Blending.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace strata::data {
namespace {

/// A window along one axis.
struct Reach {
    int start = 0;
    /// Those of all reaches add up to 1 at each cell, and so do their products over the axes.
    std::vector<float> weights;

    int end() const { return start + static_cast<int>(weights.size()); }
};

std::vector<Reach> reachesOver(int size, int window)
{
    const int slack = size - window;
    const int gaps = slack > 0 ? ceilDivide(slack, std::max(window / 2, 1)) : 0;
    std::vector<float> bell(window);
    for (int at = 0; at < window; ++at)
        bell[at] = static_cast<float>(std::exp(-32 * std::pow((at + 0.5) / window - 0.5, 2))); // σ is an eighth.

    std::vector<Reach> reaches;
    std::vector<float> totals(size);
    for (std::int64_t index = 0; index <= gaps; ++index) {
        const Reach& added =
            reaches.emplace_back(Reach{gaps > 0 ? static_cast<int>(index * slack / gaps) : slack / 2, bell});
        for (int cell = std::max(added.start, 0); cell < std::min(added.end(), size); ++cell)
            totals[cell] += bell[cell - added.start];
    }
    for (Reach& reach : reaches) {
        for (int cell = std::max(reach.start, 0); cell < std::min(reach.end(), size); ++cell)
            reach.weights[cell - reach.start] /= totals[cell];
    }
    return reaches;
}

/// A cell of the result lies between two of the grid, which are the same where it lies on one.
struct Between {
    int low = 0;
    int high = 0;
    float share = 0;
};

std::vector<Between> placesAlong(const Tiling& tiling, Axis axis)
{
    const int start = tiling.content.start[axis];
    const int length = tiling.content.sizes[axis];
    std::vector<Between> places(tiling.sizes[axis]);
    for (int at = 0; at < tiling.sizes[axis]; ++at) {
        const double place = start + std::clamp((at + 0.5) * length / tiling.sizes[axis] - 0.5, 0.0, length - 1.0);
        const double low = std::floor(place);
        places[at] = {static_cast<int>(low), static_cast<int>(std::ceil(place)), static_cast<float>(place - low)};
    }
    return places;
}

void mixInto(float* to, const float* low, const float* high, float share, std::int64_t count)
{
    for (std::int64_t at = 0; at < count; ++at)
        to[at] = low[at] + share * (high[at] - low[at]);
}

/// Takes a band of rows at a time through the layers of windows, from the first slice to the last. A slice is handed
/// over and dropped as soon as no later window reaches it.
class Blender {
public:
    Blender(const Tiling& tiling, const ScoreWindows& score, const TakeRow& take)
        : m_tiling(tiling), m_score(score), m_take(take), m_rowSize(std::int64_t{tiling.grid[Width]} * tiling.channels)
    {
        for (const Axis axis : allAxes) {
            m_reaches[axis] = reachesOver(tiling.grid[axis], tiling.window[axis]);
            m_places[axis] = placesAlong(tiling, axis);
        }
    }

    void run()
    {
        const std::int64_t slices = std::min(m_tiling.window[Depth] + 1, m_tiling.grid[Depth]);
        const std::int64_t mostRows = std::max<std::int64_t>(m_tiling.mostValues / (slices * m_rowSize), 8);
        const std::vector<Between>& rows = m_places[Height];
        for (int first = 0, end = 0; first < std::ssize(rows); first = end) {
            while (end < std::ssize(rows) && rows[end].high < rows[first].low + mostRows)
                ++end;
            blendBand(first, end);
        }
    }

private:
    using Window = std::array<const Reach*, 3>;

    /// Of the result's rows from `first` to before `end`.
    void blendBand(int first, int end)
    {
        m_top = m_places[Height][first].low;
        m_bottom = m_places[Height][end - 1].high + 1;
        const std::vector<Between>& slices = m_places[Depth];
        int z = 0;
        for (const Reach& layer : m_reaches[Depth]) {
            addLayer(layer);
            const int finished = &layer == &m_reaches[Depth].back() ? m_tiling.grid[Depth] : (&layer + 1)->start;
            for (; z < std::ssize(slices) && slices[z].high < finished; ++z) {
                for (int y = first; y < end; ++y)
                    handOver(z, y);
            }
            m_sums.erase(m_sums.begin(),
                         z < std::ssize(slices) ? m_sums.lower_bound(std::min(slices[z].low, finished)) : m_sums.end());
        }
    }

    void addLayer(const Reach& layer)
    {
        std::vector<Window> windows;
        std::vector<Box> boxes;
        for (const Reach& down : m_reaches[Height]) {
            if (down.end() <= m_top || down.start >= m_bottom)
                continue;
            for (const Reach& across : m_reaches[Width]) {
                windows.push_back({&layer, &down, &across});
                boxes.push_back({{layer.start, down.start, across.start}, m_tiling.window});
            }
        }
        const std::int64_t each = Extent{m_tiling.window, m_tiling.channels}.values();
        for (std::size_t first = 0; first < boxes.size(); first += m_tiling.batchSize) {
            const std::size_t count = std::min<std::size_t>(m_tiling.batchSize, boxes.size() - first);
            const std::span<const float> values = m_score(std::span(boxes).subspan(first, count));
            for (std::size_t index = 0; index < count; ++index)
                add(windows[first + index], &values[index * each]);
        }
    }

    void add(const Window& window, const float* values)
    {
        const auto& [layer, down, across] = window;
        const std::int64_t channels = m_tiling.channels;
        for (int z = std::max(layer->start, 0); z < std::min(layer->end(), m_tiling.grid[Depth]); ++z) {
            m_sums[z].resize((m_bottom - m_top) * m_rowSize);
            for (int y = std::max(down->start, m_top); y < std::min(down->end(), m_bottom); ++y) {
                const std::int64_t row = std::int64_t{z - layer->start} * m_tiling.window[Height] + y - down->start;
                const float* from = values + row * m_tiling.window[Width] * channels;
                const float ofRow = layer->weights[z - layer->start] * down->weights[y - down->start];
                float* to = rowAt(z, y);
                for (int x = std::max(across->start, 0); x < std::min(across->end(), m_tiling.grid[Width]); ++x) {
                    const float weight = ofRow * across->weights[x - across->start];
                    for (int channel = 0; channel < channels; ++channel)
                        to[x * channels + channel] += weight * from[(x - across->start) * channels + channel];
                }
            }
        }
    }

    float* rowAt(int z, int y) { return &m_sums.at(z)[(y - m_top) * m_rowSize]; }

    void handOver(int z, int y)
    {
        const Between deep = m_places[Depth][z];
        const Between down = m_places[Height][y];
        const std::int64_t channels = m_tiling.channels;
        m_rows.resize(2 * m_rowSize + m_tiling.sizes[Width] * channels);
        float* near = m_rows.data();
        float* far = near + m_rowSize;
        float* result = far + m_rowSize;
        mixInto(near, rowAt(deep.low, down.low), rowAt(deep.low, down.high), down.share, m_rowSize);
        mixInto(far, rowAt(deep.high, down.low), rowAt(deep.high, down.high), down.share, m_rowSize);
        mixInto(near, near, far, deep.share, m_rowSize);
        for (float* to = result; const Between& across : m_places[Width]) {
            mixInto(to, near + across.low * channels, near + across.high * channels, across.share, channels);
            to += channels;
        }
        m_take(z, y, std::span(m_rows).subspan(2 * m_rowSize));
    }

    const Tiling& m_tiling;
    const ScoreWindows& m_score;
    const TakeRow& m_take;
    std::int64_t m_rowSize;
    std::array<std::vector<Reach>, 3> m_reaches;
    std::array<std::vector<Between>, 3> m_places;

    /// The band's rows of the grid, and their sums by slice.
    int m_top = 0;
    int m_bottom = 0;
    std::map<int, std::vector<float>> m_sums;
    std::vector<float> m_rows;
};

} // namespace

void blendWindows(const Tiling& tiling, const ScoreWindows& score, const TakeRow& take)
{
    Blender(tiling, score, take).run();
}

} // namespace strata::data
