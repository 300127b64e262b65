#include "cpu/products/Depthwise.h"

// With channels last, every pass multiplies whole vectors of channels.
namespace strata::cpu::depthwise {
namespace {

// Names for scratch memory.
struct BoxSums;
struct Inputs;
struct Gradients;
struct PartialFilters;

/// So many sums do not wait for each other.
constexpr int together = 8;

Index boxSizeFor(Index channels)
{
    return std::max<Index>((1 << 14) / channels, 64);
}

/// Adds to [tap, channel].
void addBox(const Sweep& sweep, const int* windows, Index positions, Staged x, Rows dy, Index channels, Rows sums)
{
    constexpr int tapsTogether = 9;
    const std::span<const Sweep::Tap> taps = sweep.taps();
    for (Index channel = 0; channel < channels; channel += vectorWidth) {
        for (Index first = 0; first < std::ssize(taps); first += tapsTogether) {
            const Index count = std::min<Index>(tapsTogether, std::ssize(taps) - first);
            const float* cells[tapsTogether];
            for (int tap = 0; tap < tapsTogether; ++tap)
                cells[tap] =
                    x.values + channel + offsetOf(taps[first + std::min<Index>(tap, count - 1)].place, x.steps);
            Vector products[tapsTogether] = {};
            for (Index position = 0; position < positions; ++position) {
                const Vector arriving = load(dy[position] + channel);
#pragma GCC unroll 9
                for (int tap = 0; tap < tapsTogether; ++tap)
                    products[tap] += arriving * load(cells[tap] + windows[position]);
            }
#pragma GCC unroll 9
            for (int tap = 0; tap < tapsTogether; ++tap) {
                if (tap < count)
                    store(load(sums[first + tap] + channel) + products[tap], sums[first + tap] + channel);
            }
        }
    }
}

} // namespace

bool suits(const Convolution& shape)
{
    return shape.groups > 1 && shape.groups == shape.inputChannels && shape.groups == shape.outputChannels;
}

Rows packedFilters(const Geometry& is, float* weight, PackedWeights& store, int slot)
{
    const Index step = inWholeVectors(is.groups);
    const auto pack = [&](float* to) { transpose({weight, is.taps}, is.groups, is.taps, {to, step}); };
    const float* filters =
        store.get({weight, PackedWeights::Kernel::Depthwise, {is.taps, is.groups}}, is.taps * step, pack, slot);
    return {const_cast<float*>(filters), step};
}

void sumWindows(const Sweep& sweep, Index phase, const Box& positions, Staged source, Rows filters, Index channels,
                Rows sums, Clamp clamp)
{
    const auto taps = std::ranges::equal_range(sweep.taps(), phase, {}, &Sweep::Tap::phase);
    struct Step {
        Index cell;
        Index filter;
    };
    const std::span<Step> steps = scratch<Step, Step>(std::ssize(taps));
    std::ranges::transform(taps, steps.begin(), [&](const Sweep::Tap& tap) {
        return Step{offsetOf(tap.place, source.steps), tap.index * filters.step};
    });
    const int* windows = sweep.listWindows(positions, source.steps);
    const Index count = product(positions.size());
    for (Index first = 0; first < count; first += together) {
        const auto positionAt = [=](int index) { return std::min(first + index, count - 1); };
        const float* cells[together];
#pragma GCC unroll 8
        for (int index = 0; index < together; ++index)
            cells[index] = source.values + windows[positionAt(index)];
        for (Index channel = 0; channel < channels; channel += vectorWidth) {
            Vector products[together] = {};
            for (const Step& step : steps) {
                const Vector filter = load(filters.values + step.filter + channel);
#pragma GCC unroll 8
                for (int index = 0; index < together; ++index)
                    products[index] += filter * load(cells[index] + step.cell + channel);
            }
#pragma GCC unroll 8
            for (int index = 0; index < together; ++index)
                store(clamp(products[index], channel), sums[positionAt(index)] + channel);
        }
    }
}

void convolve(const ConvolutionPass& pass)
{
    const Sweep sweep(pass.is, pass.direction);
    const Index channels = pass.is.groups;
    const Rows filters = packedFilters(pass.is, pass.weight, pass.store);
    const Index step = cellStepFor(filters.step);
    const Index work = channels * (2 + pass.is.taps / 8);
    const auto convolveBox = [&](const Box& positions, Staged source) {
        const Rows sums{scratch<BoxSums, float>(product(positions.size()) * step).data(), step};
        for (Index phase = 0; phase < sweep.phases(); ++phase) {
            sumWindows(sweep, phase, positions, source, filters, channels, sums);
            writeBox(pass.to, pass.target(), sweep.targetOf(positions, phase), {0, channels},
                     {sums.values, stepsOf(positions.size(), step)});
        }
    };
    forEachStagedBox(pass, sweep, sweep.boxes(boxSizeFor(channels), work), work, step, convolveBox);
}

void addWeightGradient(const WeightGradientPass& pass)
{
    const Geometry& is = pass.is;
    const Sweep sweep(is, Direction::Forward);
    const Range channels{0, is.groups};
    const Index step = cellStepFor(inWholeVectors(channels.count));
    const Index work = channels.count * (2 + is.taps / 8);
    const Boxes boxes = sweep.boxes(boxSizeFor(channels.count), work);
    const Pieces pieces(boxes.count(), product(boxes.largest()) * work, 4);
    // Each piece has a row of sums for each tap, and one for the bias.
    const Index size = (is.taps + 1) * step;
    float* partials = scratch<PartialFilters, float>(pieces.count() * size).data();
    pieces.forEach([&](Index piece, Index begin, Index end) {
        const Rows sums{partials + piece * size, step};
        std::fill_n(sums.values, size, 0.0F);
        for (Index index = begin; index < end; ++index) {
            const Box box = boxes[index];
            const Box cells = sweep.sourceOf(box);
            const Staged x{scratch<Inputs, float>(product(cells.size()) * step).data(), stepsOf(cells.size(), step)};
            const Staged dy{scratch<Gradients, float>(product(box.size()) * step).data(), stepsOf(box.size(), step)};
            readBox(pass.x, is.input, cells, channels, Packing::Fp32, x);
            readBox(pass.dy, is.output, box, channels, Packing::Fp32, dy);
            addBox(sweep, sweep.listWindows(box, x.steps), product(box.size()), x, {dy.values, step}, channels.count,
                   sums);
            if (pass.dBias)
                addSumsOfBox(pass.dy, is.output, box, channels, sums[is.taps]);
        }
    });
    for (Index piece = 1; piece < pieces.count(); ++piece)
        vectorised(0, size, [=](Index i) { partials[i] += partials[piece * size + i]; });
    addTransposed({partials, step}, is.taps, channels.count, {pass.dWeight, is.taps});
    if (pass.dBias)
        vectorised(0, channels.count,
                   [&](Index channel) { pass.dBias[channel] += partials[is.taps * step + channel]; });
}

} // namespace strata::cpu::depthwise
