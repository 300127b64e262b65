#include "cpu/Pooling.h"

#include "cpu/CpuBackend.h"
#include "cpu/NormTable.h"

namespace strata::cpu {
namespace {

struct MaxPool {
    Index channels;
    NormTable norm;
    Values x, y, winners;

    [[gnu::always_inline]] void window(bool normalises, Index output, Windows::Cells cells) const
    {
        forEachVector(channels, [&](Index c, auto lanes) {
            const NormVector normalised = normalises ? norm.of(c, lanes) : NormVector{};
            Vector best = broadcast(-INFINITY);
            Vector winner = broadcast(cells.all.front().tap);
            Vector spoilt = {}; // NaN once a value is.
            for (const auto& [offset, tap] : cells.all) {
                const Vector stored = x.load(cells.start + offset + c, lanes);
                const Vector value = normalises ? normalised(stored) : stored;
                winner = value > best ? tap : winner;
                best = value > best ? value : best;
                spoilt += 0 * value;
            }
            y.store(best + spoilt, output + c, lanes);
            if (winners)
                winners.store(winner, output + c, lanes);
        });
    }
};

} // namespace

float* Unpooling::line(Index index) const
{
    const Index channels = m_channels;
    const WindowAxis wide = m_wide;
    const int windows = wide.output();
    // With room for the padding, no window has an edge to mind.
    const Index padded = wide.padded() * channels;
    float* sums = scratch<Unpooling, float>(padded + vectorWidth).data();
    bool isFirst = true;
    m_windows.forEachCovering(index, [&](Index line, Index firstTap) {
        // The first windows, if they just touch, need neither add to their cells nor find them empty.
        const bool replaces = isFirst && wide.size == wide.stride;
        if (std::exchange(isFirst, false))
            std::fill(sums + (replaces ? windows * wide.size * channels : 0), sums + padded, 0.0F);
        const Values winners = m_winners.from(line * windows * channels);
        const Values dy = m_dy.from(line * windows * channels);
        for (Index window = 0; window < windows; ++window) {
            forEachVector(channels, [=](Index c, auto lanes) {
                const Vector arriving = dy.load(window * channels + c, lanes);
                Vector winner = winners.load(window * channels + c, lanes) - static_cast<float>(firstTap);
                float* cell = sums + window * wide.stride * channels + c;
                for (int tap = 0; tap < wide.size; ++tap, winner -= 1, cell += channels) {
                    const Vector share = winner == 0 ? arriving : 0;
                    store(replaces ? share : load(cell, lanes) + share, cell, lanes);
                }
            });
        }
    });
    if (isFirst)
        std::fill_n(sums, padded, 0.0F);
    return sums + wide.padding.before * channels;
}

void CpuBackend::maxPool(const Pooling& shape, View x, View y, View winners)
{
    fusedMaxPool(shape, {x}, y, winners);
}

void CpuBackend::fusedMaxPool(const Pooling& shape, const FusedInput& x, View y, View winners)
{
    const Windows windows(shape.window, shape.channels);
    const Index lines = y.size / windows.outputLineSize();
    const MaxPool pool{shape.channels, NormTable(x.table, x.rectify), x.values, y, winners};
    withFlag(static_cast<bool>(x.table), [&](auto normalises) {
        forEachItem(lines, x.values.size / lines + 1, [&](Index line) {
            windows.forEachIn(line,
                              [=](Index output, Windows::Cells cells) { pool.window(normalises, output, cells); });
        });
    });
}

void CpuBackend::maxPoolGradient(const Pooling& shape, View winners, View dy, View dx)
{
    const Unpooling gradient(shape, winners, dy);
    const Index size = gradient.lineSize();
    forEachItem(dx.size / size, size,
                [&](Index line) { copyValues(gradient.line(line), size, Values(dx).from(line * size)); });
}

void CpuBackend::averagePool(const Pooling& shape, View x, View y)
{
    const Windows windows(shape.window, shape.channels);
    const Index lines = y.size / windows.outputLineSize();
    const auto pool = [channels = shape.channels, in = at(x), out = at(y)](Index output, Windows::Cells cells) {
        const float share = 1 / static_cast<float>(cells.all.size());
        forEachVector(channels, [&](Index c, auto lanes) {
            Vector sum{};
            for (const auto& cell : cells.all)
                sum += load(in + cells.start + cell.offset + c, lanes);
            store(share * sum, out + output + c, lanes);
        });
    };
    forEachItem(lines, x.size / lines + 1, [&](Index line) { windows.forEachIn(line, pool); });
}

void CpuBackend::averagePoolGradient(const Pooling& shape, View dy, View dx)
{
    const Windows windows(shape.window, shape.channels);
    const Index lines = dy.size / windows.outputLineSize() / shape.samples;
    const Index sampleSize = dx.size / shape.samples;
    const auto passBack = [channels = shape.channels, from = at(dy), to = at(dx)](Index output, Windows::Cells cells) {
        const float share = 1 / static_cast<float>(cells.all.size());
        for (const auto& cell : cells.all)
            vectorised(0, channels,
                       [=, sums = to + cells.start + cell.offset](Index c) { sums[c] += share * from[output + c]; });
    };
    forEachItem(shape.samples, sampleSize, [&](Index sample) {
        std::fill_n(at(dx) + sample * sampleSize, sampleSize, 0.0F);
        for (Index line = sample * lines; line < (sample + 1) * lines; ++line)
            windows.forEachIn(line, passBack);
    });
}

} // namespace strata::cpu
