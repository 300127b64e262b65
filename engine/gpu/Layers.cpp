#include "gpu/GpuBackend.h"

#include <algorithm>

namespace strata::gpu {
namespace {

Windows windowsOf(const Pooling& shape)
{
    return gpu::windowsOf(shape.window, shape.channels, shape.channels);
}

int channelsOf(View table)
{
    return static_cast<int>(table.size / NormalisationRows);
}

} // namespace

void GpuBackend::convolve(const Convolution& shape, View x, View weight, View bias, View y)
{
    m_convolver.forward(shape, x, weight, y);
    if (bias)
        m_kernels.forEach("repeatRow", y.size, bias.size, true, bias, y);
}

void GpuBackend::convolutionGradient(const Convolution& shape, View weight, View dy, View dx)
{
    m_convolver.inputGradient(shape, weight, dy, dx);
}

void GpuBackend::convolutionWeightGradient(const Convolution& shape, View x, View dy, View dWeight)
{
    m_convolver.weightGradient(shape, x, dy, dWeight);
}

void GpuBackend::maxPool(const Pooling& shape, View x, View y, View winners)
{
    m_kernels.forEach("slide", y.size, windowsOf(shape), SlideLargest, x, winners, y);
}

void GpuBackend::maxPoolGradient(const Pooling& shape, View winners, View dy, View dx)
{
    m_kernels.forEach("slideGradient", dx.size, windowsOf(shape), SlideLargest, dy, winners, dx);
}

void GpuBackend::averagePool(const Pooling& shape, View x, View y)
{
    m_kernels.forEach("slide", y.size, windowsOf(shape), SlideAverage, x, View(), y);
}

void GpuBackend::averagePoolGradient(const Pooling& shape, View dy, View dx)
{
    m_kernels.forEach("slideGradient", dx.size, windowsOf(shape), SlideAverage, dy, View(), dx);
}

void GpuBackend::activate(Activation activation, View x, View y)
{
    m_kernels.forEach("activate", y.size, activation.kind, activation.parameter, x, y);
}

void GpuBackend::activationGradient(Activation activation, View kept, View dy, View dx)
{
    m_kernels.forEach("activationGradient", dx.size, activation.kind, activation.parameter, kept, dy, dx);
}

void GpuBackend::prelu(View slopes, View x, View y)
{
    m_kernels.forEach("scaleNegativeSide", y.size, slopes.size, slopes, x, x, y);
}

void GpuBackend::preluGradient(View slopes, View x, View dy, View dx, View dSlopes)
{
    if (dSlopes)
        m_kernels.sum(
            {.term = TermNegativePart, .outcome = OutcomeAdded, .columns = static_cast<int>(slopes.size), .factor = 1},
            {.x = x, .other = dy, .first = dSlopes});
    m_kernels.forEach("scaleNegativeSide", dx.size, slopes.size, slopes, x, dy, dx);
}

void GpuBackend::softmax(int width, View x, View y)
{
    m_kernels.inTeams("softmax", x.size / width, width, width, x, y);
}

void GpuBackend::softmaxGradient(int width, View y, View dy, View dx)
{
    m_kernels.inTeams("softmaxGradient", y.size / width, width, width, y, dy, dx);
}

void GpuBackend::dropOut(float rate, Noise noise, View x, View y)
{
    const auto threshold = static_cast<std::uint32_t>(std::min(rate * 0x1p32, 0x1p32 - 1));
    m_kernels.forEach("dropOut", y.size, threshold, noise.key + noise.first, noise.key >> 32, 1 / (1 - rate), x, y);
}

void GpuBackend::channelMoments(View x, View mean, View variance)
{
    m_kernels.sum({.term = TermMoments,
                   .outcome = OutcomeMoments,
                   .columns = static_cast<int>(mean.size),
                   .factor = static_cast<float>(static_cast<double>(mean.size) / x.size)},
                  {.x = x, .first = mean, .second = variance});
}

void GpuBackend::tabulateNormalisation(float epsilon, View mean, View variance, View scale, View shift, View table)
{
    m_kernels.forEach("tabulateNormalisation", channelsOf(table), epsilon, mean, variance, scale, shift, table);
}

void GpuBackend::normalise(Rectify rectify, View table, View x, View y)
{
    m_kernels.forEach("normalise", y.size, channelsOf(table), rectify, table, x, y);
}

void GpuBackend::normalisationSums(Rectify rectify, View table, View x, View dy, View sums)
{
    const int channels = channelsOf(table);
    m_kernels.sum({.term = TermBatchNorm, .columns = channels, .factor = 1, .rectifies = rectify == Rectify::Yes},
                  {.x = x,
                   .other = dy,
                   .table = table,
                   .first = sums.slice(0, channels),
                   .second = sums.slice(channels, channels)});
}

void GpuBackend::normalisationGradient(Rectify rectify, View table, View sums, View x, View dy, View dx)
{
    const double perRow = static_cast<double>(channelsOf(table)) / x.size;
    m_kernels.forEach("normalisationGradient", dx.size, channelsOf(table), rectify, perRow, table, sums, x, dy, dx);
}

void GpuBackend::groupNorm(Grouping grouping, View scale, View shift, View x, View y, View moments)
{
    const int band = grouping.grid.channels / grouping.groups;
    const std::int64_t size = grouping.grid.positions * band;
    m_kernels.inTeams("groupNorm", x.size / size, size, grouping.grid.positions, grouping.groups, band,
                      grouping.epsilon, scale, shift, x, y, moments);
}

void GpuBackend::groupNormGradient(Grouping grouping, View scale, View moments, View x, View dy, View dx, View dScale,
                                   View dShift)
{
    if (dScale)
        m_kernels.sum({.term = TermGroupNorm,
                       .outcome = OutcomeAdded,
                       .columns = grouping.grid.channels,
                       .factor = 1,
                       .positions = static_cast<int>(grouping.grid.positions),
                       .groups = grouping.groups},
                      {.x = x, .other = dy, .table = moments, .first = dShift, .second = dScale});
    const int band = grouping.grid.channels / grouping.groups;
    const std::int64_t size = grouping.grid.positions * band;
    m_kernels.inTeams("groupNormGradient", x.size / size, size, grouping.grid.positions, grouping.groups, band, scale,
                      moments, x, dy, dx);
}

void GpuBackend::attend(SelfAttention shape, View projected, View y, View /*softmaxes*/)
{
    m_attender.forward(shape, projected, y);
}

void GpuBackend::attentionGradient(SelfAttention shape, View projected, View /*y*/, View /*softmaxes*/, View dy,
                                   View dProjected)
{
    m_attender.backward(shape, projected, dy, dProjected);
}

void GpuBackend::lstmStep(int units, View gates, View cellBefore, View cell, View y)
{
    m_kernels.forEach("lstmStep", cell.size, units, gates, cellBefore, cell, y);
}

void GpuBackend::lstmStepGradient(int units, View gates, View cellBefore, View cell, View dy, View dCell)
{
    m_kernels.forEach("lstmStepGradient", cell.size, units, gates, cellBefore, cell, dy, dCell);
}

void GpuBackend::gruStep(int units, View gates, View fromState, View before, View y)
{
    m_kernels.forEach("gruStep", y.size, units, gates, fromState, before, y);
}

void GpuBackend::gruStepGradient(int units, View gates, View fromState, View before, View dy, View dBefore)
{
    m_kernels.forEach("gruStepGradient", dy.size, units, gates, fromState, before, dy, dBefore);
}

} // namespace strata::gpu
