#include "cpu/products/Convolver.h"

namespace strata::cpu {

Geometry::Geometry(const Convolution& shape)
    : groups(shape.groups),
      inputChannels(shape.inputChannels / shape.groups),
      outputChannels(shape.outputChannels / shape.groups)
{
    axes.front().input = shape.samples;
    std::ranges::copy_backward(shape.window, axes.end());
    for (WindowAxis& axis : axes) // A longer stride gives the same one output, and would only add empty phases.
        axis.stride = std::min(axis.stride, axis.padded());
    std::ranges::transform(axes, input.begin(), &WindowAxis::input);
    std::ranges::transform(axes, output.begin(), &WindowAxis::output);
    std::ranges::transform(axes, kernel.begin(), &WindowAxis::size);
    taps = product(kernel);
}

const float* ConvolutionPass::turnedFilters(Index group, Range sources, Index firstTarget) const
{
    const Index targets = std::min(vectorWidth, targetChannels() - firstTarget);
    const Rows filters = Rows{weight, is.inputChannels * is.taps}.from(group * is.outputChannels);
    const Rows turned{scratch<ConvolutionPass, float>(sources.count * is.taps * vectorWidth).data(), vectorWidth};
    if (isForward()) {
        transpose(filters.from(firstTarget, sources.first * is.taps), targets, sources.count * is.taps, turned);
        return turned.values;
    }
    for (Index source = 0; source < sources.count; ++source) {
        float* filter = filters[sources.first + source] + firstTarget * is.taps;
        if (is.taps == 1)
            cpu::store(load(filter, targets), turned[source]);
        else
            transpose({filter, is.taps}, targets, is.taps, turned.from(source * is.taps));
    }
    return turned.values;
}

} // namespace strata::cpu
