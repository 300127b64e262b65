#include "cpu/WeightGradient.h"

#include "cpu/Parallel.h"
#include "cpu/Vectors.h"

namespace strata::cpu {
namespace {

/// A convolution's input with its padding written out, as a volume. Each value that a weight meets then lies
/// at a fixed distance from its window's corner, and no loop has an edge to mind.
class PaddedInput {
public:
    PaddedInput(const Convolution& shape, const float* x)
        : m_channels(shape.inputChannels), m_cellStep(m_channels), m_values(x)
    {
        std::ranges::copy_backward(shape.window, m_axes.end());
        const auto& [deep, high, wide] = m_axes;
        m_outputs = {deep.output(), high.output(), wide.output()};
        if (std::ranges::all_of(m_axes, [](const WindowAxis& axis) { return axis.padding == Padding{}; }))
            return;
        if (m_channels % 64 == 0)
            m_cellStep = spaced(m_channels);
        const Index lineSize = wide.padded() * m_cellStep;
        const Index lines = Index{shape.samples} * deep.padded() * high.padded();
        float* copy = scratch<PaddedInput, float>(lines * lineSize).data();
        forEachItem(lines, lineSize, [&](Index line) { copyLine(x, line, copy + line * lineSize); });
        m_values = copy;
    }

    /// Of one sample.
    Index windows() const { return m_outputs[0] * m_outputs[1] * m_outputs[2]; }
    Index taps() const { return Index{m_axes[0].size} * m_axes[1].size * m_axes[2].size; }

    /// From a window's corner, in values.
    Index offsetOf(Index tap) const
    {
        const auto& [deep, high, wide] = m_axes;
        const Index row = tap / wide.size;
        return cellAt(row / high.size * deep.dilation, row % high.size * high.dilation,
                      tap % wide.size * wide.dilation);
    }

    /// Of consecutive windows, which are counted through all samples.
    void listCorners(Index window, std::span<const float*> corners) const
    {
        const auto& [deep, high, wide] = m_axes;
        Index line = window / m_outputs[2];
        Index column = window % m_outputs[2];
        for (auto corner = corners.begin(); corner != corners.end(); ++line, column = 0) {
            const Index plane = line / m_outputs[1];
            const float* start =
                m_values + cellAt(plane / m_outputs[0] * deep.padded() + plane % m_outputs[0] * deep.stride,
                                  line % m_outputs[1] * high.stride, 0);
            for (; column < m_outputs[2] && corner != corners.end(); ++column)
                *corner++ = start + column * wide.stride * m_cellStep;
        }
    }

private:
    Index cellAt(Index z, Index y, Index x) const
    {
        return ((z * m_axes[1].padded() + y) * m_axes[2].padded() + x) * m_cellStep;
    }

    void copyLine(const float* x, Index line, float* to) const
    {
        const auto& [deep, high, wide] = m_axes;
        const Index plane = line / high.padded();
        const Index z = plane % deep.padded() - deep.padding.before;
        const Index y = line % high.padded() - high.padding.before;
        std::fill_n(to, wide.padded() * m_cellStep, 0.0F);
        if (z < 0 || z >= deep.input || y < 0 || y >= high.input)
            return;
        const float* from = x + ((plane / deep.padded() * deep.input + z) * high.input + y) * wide.input * m_channels;
        to += wide.padding.before * m_cellStep;
        if (m_cellStep == m_channels) {
            std::copy_n(from, wide.input * m_channels, to);
            return;
        }
        for (Index cell = 0; cell < wide.input; ++cell)
            std::copy_n(from + cell * m_channels, m_channels, to + cell * m_cellStep);
    }

    std::array<WindowAxis, 3> m_axes;
    std::array<Index, 3> m_outputs{};
    Index m_channels;
    Index m_cellStep;
    const float* m_values;
};

struct TileSums;

/// The gradient is a matrix with a row for each tap and input channel, and a column for each output channel. Its
/// columns are cut into panels within each group, and a panel into tiles of Rows × Across vectors, which are summed in
/// registers. The windows are cut into parts, each with sums of its own.
template <int Width, int Across, int Rows>
class TiledGradient {
public:
    TiledGradient(const Convolution& shape, const PaddedInput& input, const float* dy)
        : m_input(input),
          m_dy(dy),
          m_outputChannels(shape.outputChannels),
          m_groupInputs(shape.inputChannels / shape.groups),
          m_groupOutputs(shape.outputChannels / shape.groups),
          m_rows(input.taps() * m_groupInputs),
          m_panelsPerGroup(ceilDivide(m_groupOutputs, columns)),
          m_tilesPerPanel(ceilDivide<Index>(m_rows, Rows)),
          m_tiles(shape.groups * m_panelsPerGroup * m_tilesPerPanel),
          m_windows(shape.samples * input.windows()),
          m_parts(std::clamp<Index>(std::min(m_windows / shortestPart, mostSums / (m_tiles * tileSize)), 1, mostParts)),
          m_offsets(scratch<PaddedInput, Index>(m_tilesPerPanel * Rows)),
          m_sums(scratch<TileSums, float>(m_parts * m_tiles * tileSize).data())
    {
        for (Index tap = 0; tap < input.taps(); ++tap)
            std::iota(&m_offsets[tap * m_groupInputs], &m_offsets[tap * m_groupInputs] + m_groupInputs,
                      input.offsetOf(tap));
        std::ranges::fill(m_offsets.subspan(m_rows), 0); // The last tile's spare rows are summed, but never read.
    }

    void addTo(float* dWeight) const
    {
        const auto sumTiles = [&](Index begin, Index end) {
            for (Index part = begin / m_tiles; part * m_tiles < end; ++part)
                sumPart(part, std::max<Index>(begin - part * m_tiles, 0), std::min(end - part * m_tiles, m_tiles));
        };
        inPieces(m_parts * m_tiles, m_windows / m_parts * Rows, sumTiles, std::min(m_tiles, fewestTilesEach));
        if (m_parts > 1)
            addUpParts();
        forEachItem(m_tiles / m_tilesPerPanel, m_rows * columns, [&](Index panel) { addPanel(panel, dWeight); });
    }

private:
    using Simd = Vectors<Width>;
    static constexpr Index columns = Index{Width} * Across;
    static constexpr Index tileSize = Rows * columns;
    /// So many windows' part of a panel stays in the first cache, beside the input that they meet.
    static constexpr Index blockLength = 128;
    static constexpr Index shortestPart = 8 * blockLength;
    static constexpr Index mostParts = 256;
    static constexpr Index mostSums = 1 << 19;
    /// They make up for listing a block's corners and packing its panel.
    static constexpr Index fewestTilesEach = 64;

    Index firstColumnOf(Index panel) const
    {
        return panel / m_panelsPerGroup * m_groupOutputs + panel % m_panelsPerGroup * columns;
    }

    void sumPart(Index part, Index firstTile, Index endTile) const
    {
        float* sums = m_sums + part * m_tiles * tileSize;
        std::fill(sums + firstTile * tileSize, sums + endTile * tileSize, 0.0F);
        std::array<const float*, blockLength> list;
        alignas(64) std::array<float, blockLength * columns> packed;
        const Index end = m_windows * (part + 1) / m_parts;
        for (Index window = m_windows * part / m_parts; window < end; window += blockLength) {
            const std::span corners = std::span(list).first(std::min(blockLength, end - window));
            m_input.listCorners(window, corners);
            for (Index tile = firstTile, panel = tile / m_tilesPerPanel; tile < endTile; ++panel) {
                pack(panel, window, std::ssize(corners), packed.data());
                const Index firstChannel = panel / m_panelsPerGroup * m_groupInputs;
                for (; tile < std::min(endTile, (panel + 1) * m_tilesPerPanel); ++tile)
                    addToTile(corners, firstChannel, &m_offsets[(tile - panel * m_tilesPerPanel) * Rows], packed.data(),
                              sums + tile * tileSize);
            }
        }
    }

    /// Spare columns take whatever follows in dy, as their sums are never read.
    void pack(Index panel, Index window, Index count, float* to) const
    {
        const Index size = m_windows * m_outputChannels;
        Index from = window * m_outputChannels + firstColumnOf(panel);
        for (Index row = 0; row < count; ++row, from += m_outputChannels, to += columns) {
            if (from + columns > size) {
                std::fill(std::copy(m_dy + from, m_dy + size, to), to + columns, 0.0F);
                continue;
            }
            for (Index column = 0; column < columns; column += Width)
                Simd::store(Simd::load(m_dy + from + column), to + column);
        }
    }

    /// Inlined, it would have too few registers for its offsets.
    [[gnu::noinline]] static void addToTile(std::span<const float* const> corners, Index firstChannel,
                                            const Index* offsets, const float* arriving, float* tile)
    {
        typename Simd::Vector sums[Rows * Across] = {};
        for (const float* corner : corners) {
            const float* values = corner + firstChannel;
#pragma GCC unroll 16
            for (int cell = 0; cell < Rows * Across; ++cell)
                sums[cell] += values[offsets[cell / Across]] * Simd::load(arriving + cell % Across * Width);
            arriving += columns;
        }
#pragma GCC unroll 16
        for (int cell = 0; cell < Rows * Across; ++cell)
            Simd::store(Simd::load(tile + cell * Width) + sums[cell], tile + cell * Width);
    }

    /// Into the first.
    void addUpParts() const
    {
        const Index size = m_tiles * tileSize;
        inPieces(size, m_parts, [&](Index begin, Index end) {
            for (Index part = 1; part < m_parts; ++part)
                vectorised(begin, end, [sums = m_sums, start = part * size](Index i) { sums[i] += sums[start + i]; });
        });
    }

    void addPanel(Index panel, float* dWeight) const
    {
        const Index taps = m_input.taps();
        const Index width = std::min(columns, m_groupOutputs - panel % m_panelsPerGroup * columns);
        const float* sums = m_sums + panel * m_tilesPerPanel * tileSize;
        float* filters = dWeight + firstColumnOf(panel) * m_rows;
        for (Index channel = 0; channel < m_groupInputs; ++channel) {
            for (Index column = 0; column < width; ++column) {
                for (Index tap = 0; tap < taps; ++tap)
                    filters[column * m_rows + channel * taps + tap] +=
                        sums[(tap * m_groupInputs + channel) * columns + column];
            }
        }
    }

    const PaddedInput& m_input;
    const float* m_dy;
    Index m_outputChannels;
    Index m_groupInputs;
    Index m_groupOutputs;
    Index m_rows;
    Index m_panelsPerGroup;
    Index m_tilesPerPanel;
    Index m_tiles;
    Index m_windows;
    Index m_parts;
    /// For each row, from a window's corner.
    std::span<Index> m_offsets;
    /// [part, tile, row, column]
    float* m_sums;
};

} // namespace

void addWeightGradient(const Convolution& shape, const float* x, const float* dy, float* dWeight)
{
    const PaddedInput input(shape, x);
    const int vectors = ceilDivide(shape.outputChannels / shape.groups, widestVector);
    // Pairs of vectors need fewer loads, unless much of the last pair is empty. Rows are to fill their tiles.
    if (vectors == 1 || vectors == 3)
        TiledGradient<widestVector, 1, 9>(shape, input, dy).addTo(dWeight);
    else if (input.taps() % 5 == 0)
        TiledGradient<widestVector, 2, 5>(shape, input, dy).addTo(dWeight);
    else
        TiledGradient<widestVector, 2, 6>(shape, input, dy).addTo(dWeight);
}

} // namespace strata::cpu
