#include "cpu/Convolver.h"
#include "cpu/Vectors.h"
#include "cpu/Windows.h"

namespace strata::cpu {
namespace {

/// With channels last, every pass multiplies whole vectors of channels. Filters are turned to [tap][channel] for that.
class Depthwise final : public Convolver {
public:
    void convolve(const Convolution& shape, float* x, float* weight, float* bias, float* y) override
    {
        const Index channels = shape.inputChannels;
        const Windows windows(shape.window, channels);
        const float* filters = turned(weight, windows.taps(), channels);
        windows.forEach(shape.samples, nullptr, [=](Index output, Windows::Cells cells) {
            inGroups(channels, [&]<int Count>(Index first) {
                Simd::Vector sums[Count];
                for (int i = 0; i < Count; ++i)
                    sums[i] = bias ? Simd::load(bias + first + i * width) : Simd::Vector{};
                for (const auto& [offset, tap] : cells.all) {
                    for (int i = 0; i < Count; ++i)
                        sums[i] += Simd::load(x + cells.start + offset + first + i * width) *
                                   Simd::load(filters + tap * channels + first + i * width);
                }
                for (int i = 0; i < Count; ++i)
                    Simd::store(sums[i], y + output + first + i * width);
            });
        });
    }

    void inputGradient(const Convolution& shape, float* weight, float* dy, float* dx) override
    {
        const Index channels = shape.inputChannels;
        const Windows windows(shape.window, channels);
        const float* filters = turned(weight, windows.taps(), channels);
        windows.forEach(shape.samples, dx, [=](Index output, Windows::Cells cells) {
            addProducts(dy + output, channels, cells,
                        [=](Index input, Index tap) { return std::pair(filters + tap * channels, dx + input); });
        });
    }

    void weightGradient(const Convolution& shape, float* x, float* dy, float* dWeight) override
    {
        const Index channels = shape.inputChannels;
        const Windows windows(shape.window, channels);
        const Index size = windows.taps() * channels;
        // A sum for each sample keeps the sums short, and the same whichever thread makes it.
        float* sums = scratch<Depthwise, float>(shape.samples * size).data();
        forEachItem(shape.samples, windows.inputSize(), [&](Index sample) {
            float* own = sums + sample * size;
            std::fill_n(own, size, 0.0F);
            windows.forEachOf(sample, [=](Index output, Windows::Cells cells) {
                addProducts(dy + output, channels, cells,
                            [=](Index input, Index tap) { return std::pair(x + input, own + tap * channels); });
            });
        });
        forEachItem(windows.taps(), shape.samples * channels, [&](Index tap) {
            float* total = sums + tap * channels;
            for (Index sample = 1; sample < shape.samples; ++sample)
                vectorised(0, channels, [=](Index c) { total[c] += total[sample * size + c]; });
            for (Index c = 0; c < channels; ++c)
                dWeight[c * windows.taps() + tap] += total[c];
        });
    }

private:
    static constexpr int width = narrowVector;
    using Simd = Vectors<width>;

    /// Calls `work<Count>(firstChannel)` for several vectors at a time, whose sums do not wait for each other.
    template <typename Work>
    [[gnu::always_inline]] static void inGroups(Index channels, Work work)
    {
        Index first = 0;
        for (; first + 4 * width <= channels; first += 4 * width)
            work.template operator()<4>(first);
        for (; first < channels; first += width)
            work.template operator()<1>(first);
    }

    /// For each cell, `arraysOf(input, tap)` gives what to multiply `dy` by, and where to add that.
    template <typename ArraysOf>
    static void addProducts(const float* dy, Index channels, Windows::Cells cells, ArraysOf arraysOf)
    {
        inGroups(channels, [&]<int Count>(Index first) {
            Simd::Vector arriving[Count];
            for (int i = 0; i < Count; ++i)
                arriving[i] = Simd::load(dy + first + i * width);
            for (const auto& [offset, tap] : cells.all) {
                const auto [factors, sums] = arraysOf(cells.start + offset, tap);
                for (int i = 0; i < Count; ++i) {
                    const Index c = first + i * width;
                    Simd::store(Simd::load(sums + c) + arriving[i] * Simd::load(factors + c), sums + c);
                }
            }
        });
    }

    static const float* turned(const float* weight, Index taps, Index channels)
    {
        float* filters = scratch<Depthwise, float>(taps * channels).data();
        for (Index tap = 0; tap < taps; ++tap)
            vectorised(0, channels, [=](Index c) { filters[tap * channels + c] = weight[c * taps + tap]; });
        return filters;
    }
};

} // namespace

Convolver* depthwiseFor(const Convolution& shape)
{
    static Depthwise depthwise;
    const bool suits = shape.groups == shape.inputChannels && shape.groups == shape.outputChannels &&
                       shape.groups % channelMultiple == 0 &&
                       std::ranges::all_of(shape.window, [](const WindowAxis& axis) { return axis.dilation == 1; });
    return suits ? &depthwise : nullptr;
}

} // namespace strata::cpu
