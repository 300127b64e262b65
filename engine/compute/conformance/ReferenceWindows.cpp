#include "compute/conformance/Reference.h"

#include <cmath>

namespace strata {
namespace {

using Index = std::int64_t;

/// Calls `visit(output, input, tap)` for each tap of each window that lies on the input. It is given the number of
/// a cell, without its channel, and the taps of a window in order.
void forEachTap(std::span<const WindowAxis> axes, Index output, Index input, Index tap, const auto& visit)
{
    if (axes.empty()) {
        visit(output, input, tap);
        return;
    }
    const WindowAxis& axis = axes.front();
    for (int position = 0, positions = axis.output(); position < positions; ++position) {
        for (int offset = 0; offset < axis.size; ++offset) {
            const int cell = position * axis.stride - axis.padding.before + offset * axis.dilation;
            if (cell >= 0 && cell < axis.input)
                forEachTap(axes.subspan(1), output * positions + position, input * axis.input + cell,
                           tap * axis.size + offset, visit);
        }
    }
}

/// Calls `visit(y, x, weight)` with the indexes of each product.
void forEachProduct(const Convolution& shape, Index weights, const auto& visit)
{
    const int inputs = shape.inputChannels / shape.groups, outputs = shape.outputChannels / shape.groups;
    const Index taps = weights / shape.outputChannels / inputs;
    for (int sample = 0; sample < shape.samples; ++sample) {
        forEachTap(shape.window, sample, sample, 0, [&](Index output, Index input, Index tap) {
            for (int o = 0; o < shape.outputChannels; ++o) {
                for (int i = 0, first = o / outputs * inputs; i < inputs; ++i)
                    visit(output * shape.outputChannels + o, input * shape.inputChannels + first + i,
                          (o * inputs + i) * taps + tap);
            }
        });
    }
}

/// Calls `visit(y, x)` with the indexes of each value in each window.
void forEachPooled(const Pooling& shape, const auto& visit)
{
    for (int sample = 0; sample < shape.samples; ++sample) {
        forEachTap(shape.window, sample, sample, 0, [&](Index output, Index input, Index) {
            for (int c = 0; c < shape.channels; ++c)
                visit(output * shape.channels + c, input * shape.channels + c);
        });
    }
}

std::vector<double> cellCounts(const Pooling& shape, Index outputs)
{
    std::vector<double> counts(outputs);
    forEachPooled(shape, [&](Index output, Index) { ++counts[output]; });
    return counts;
}

} // namespace

void ReferenceBackend::convolve(const Convolution& shape, View x, View weight, View bias, View y)
{
    const Values in = read(x), weights = read(weight), biases = read(bias, shape.outputChannels);
    Values sums(y.size);
    forEachProduct(shape, weight.size, [&](Index o, Index i, Index w) { sums[o] += in[i] * weights[w]; });
    writeEach(y, [&](Index i) { return sums[i] + biases[i % shape.outputChannels]; });
}

void ReferenceBackend::convolutionGradient(const Convolution& shape, View weight, View dy, View dx)
{
    const Values arriving = read(dy), weights = read(weight);
    Values sums(dx.size);
    forEachProduct(shape, weight.size, [&](Index o, Index i, Index w) { sums[i] += arriving[o] * weights[w]; });
    write(sums, dx);
}

void ReferenceBackend::convolutionWeightGradient(const Convolution& shape, View x, View dy, View dWeight)
{
    const Values in = read(x), arriving = read(dy);
    Values sums(dWeight.size);
    forEachProduct(shape, dWeight.size, [&](Index o, Index i, Index w) { sums[w] += arriving[o] * in[i]; });
    add(sums, dWeight);
}

void ReferenceBackend::maxPool(const Pooling& shape, View x, View y, View winners)
{
    const Values in = read(x);
    Values places(y.size, -1);
    forEachPooled(shape, [&](Index o, Index i) {
        if (places[o] < 0 || in[i] > in[static_cast<Index>(places[o])] || std::isnan(in[i]))
            places[o] = static_cast<double>(i);
    });
    writeEach(y, [&](Index o) { return in[static_cast<Index>(places[o])]; });
    write(places, winners);
}

void ReferenceBackend::maxPoolGradient(const Pooling& /*shape*/, View winners, View dy, View dx)
{
    const Values places = read(winners), arriving = read(dy);
    Values sums(dx.size);
    for (Index o = 0; o < dy.size; ++o)
        sums[static_cast<Index>(places[o])] += arriving[o];
    write(sums, dx);
}

void ReferenceBackend::averagePool(const Pooling& shape, View x, View y)
{
    const Values in = read(x), counts = cellCounts(shape, y.size);
    Values sums(y.size);
    forEachPooled(shape, [&](Index o, Index i) { sums[o] += in[i] / counts[o]; });
    write(sums, y);
}

void ReferenceBackend::averagePoolGradient(const Pooling& shape, View dy, View dx)
{
    const Values arriving = read(dy), counts = cellCounts(shape, dy.size);
    Values sums(dx.size);
    forEachPooled(shape, [&](Index o, Index i) { sums[i] += arriving[o] / counts[o]; });
    write(sums, dx);
}

} // namespace strata
