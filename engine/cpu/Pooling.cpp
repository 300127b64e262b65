#include "cpu/CpuBackend.h"
#include "cpu/Vectors.h"
#include "cpu/Windows.h"

#include <limits>

namespace strata::cpu {

void CpuBackend::maxPool(const Pooling& shape, View x, View y, View winners)
{
    const auto pool = [channels = shape.channels, in = at(x), out = at(y), places = at(winners)](Index output,
                                                                                                 Windows::Cells cells) {
        acrossChannels(channels, [&]<typename Simd>(Simd, Index c) {
            using Vector = typename Simd::Vector;
            Vector best = Vector{} - std::numeric_limits<float>::infinity();
            Vector winner = Vector{} + static_cast<float>(cells.all.front().tap);
            Vector spoilt = {}; // NaN once a value is.
            for (const auto& [offset, tap] : cells.all) {
                const Vector value = Simd::load(in + cells.start + offset + c);
                winner = value > best ? static_cast<float>(tap) : winner;
                best = value > best ? value : best;
                spoilt += 0 * value;
            }
            Simd::store(best + spoilt, out + output + c);
            if (places)
                Simd::store(winner, places + output + c);
        });
    };
    Windows(shape.window, shape.channels).forEach(shape.samples, nullptr, pool);
}

void CpuBackend::maxPoolGradient(const Pooling& shape, View winners, View dy, View dx)
{
    const Windows windows(shape.window, shape.channels);
    const bool adds = !windows.tileTheInput();
    const auto passBack = [adds, channels = shape.channels, places = at(winners), from = at(dy),
                           to = at(dx)](Index output, Windows::Cells cells) {
        acrossChannels(channels, [&]<typename Simd>(Simd, Index c) {
            const auto winner = Simd::load(places + output + c);
            const auto arriving = Simd::load(from + output + c);
            for (const auto& [offset, tap] : cells.all) {
                float* target = to + cells.start + offset + c;
                const auto share = winner == static_cast<float>(tap) ? arriving : 0;
                Simd::store(adds ? Simd::load(target) + share : share, target);
            }
        });
    };
    windows.forEach(shape.samples, adds ? at(dx) : nullptr, passBack);
}

void CpuBackend::averagePool(const Pooling& shape, View x, View y)
{
    const Index channels = shape.channels;
    Windows(shape.window, channels).forEach(shape.samples, nullptr, [=](Index output, Windows::Cells cells) {
        float* mean = at(y) + output;
        const float share = 1 / static_cast<float>(cells.all.size());
        std::fill_n(mean, channels, 0.0F);
        for (const auto& cell : cells.all)
            vectorised(0, channels, [=, in = at(x) + cells.start + cell.offset](Index c) { mean[c] += share * in[c]; });
    });
}

void CpuBackend::averagePoolGradient(const Pooling& shape, View dy, View dx)
{
    const Index channels = shape.channels;
    Windows(shape.window, channels).forEach(shape.samples, at(dx), [=](Index output, Windows::Cells cells) {
        const float* from = at(dy) + output;
        const float share = 1 / static_cast<float>(cells.all.size());
        for (const auto& cell : cells.all)
            vectorised(0, channels,
                       [=, to = at(dx) + cells.start + cell.offset](Index c) { to[c] += share * from[c]; });
    });
}

} // namespace strata::cpu
