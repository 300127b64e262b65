#include "gpu/GpuBackend.h"

#include <algorithm>

namespace strata::gpu {

static_assert(sampleScoreSize == 2, "the kernels write a loss and a share for each sample");

View GpuBackend::logSumExp(View scores, std::int64_t width)
{
    const View divisors = m_divisors.take(scores.size / width);
    m_kernels.inTeams("logSumExp", divisors.size, width, width, scores, divisors);
    return divisors;
}

void GpuBackend::crossEntropy(float smoothing, View classWeights, View scores, View labels, View results, View gradient)
{
    const std::int64_t samples = results.size / sampleScoreSize;
    const std::int64_t width = scores.size / samples;
    m_kernels.inTeams("crossEntropy", samples, width, width, smoothing, classWeights, scores, logSumExp(scores, width),
                      labels, results, gradient);
}

void GpuBackend::pixelLoss(PixelLoss loss, View classWeights, View scores, View labels, View results, View gradient)
{
    constexpr std::int64_t stripPixels = 16 * GroupSize;
    const std::int64_t samples = results.size / sampleScoreSize;
    const std::int64_t strips = ceilDivide(loss.grid.positions, stripPixels);
    const int classes = loss.grid.channels;
    const int triples = loss.addsDice ? 1 + classes : 1;
    const View divisors = logSumExp(scores, classes);
    const View all = m_pixelSums.take(samples * (strips + 1) * 3 * triples);
    const View sums = all.slice(0, samples * 3 * triples);
    const View ofStrips = all.slice(sums.size, strips * sums.size);
    m_kernels.inTeams("pixelSums", samples * strips * triples, GroupSize, loss.grid.positions, classes, strips, triples,
                      loss.smoothing, classWeights, scores, divisors, labels, ofStrips);
    sumOverPositions({strips, 3 * triples}, 1, ofStrips, {}, sums);
    m_kernels.forEach("pixelResults", samples, triples, sums, results);
    if (gradient)
        m_kernels.forEach("pixelGradient", labels.size, loss.grid.positions, classes, triples, loss.smoothing,
                          classWeights, scores, divisors, labels, sums, gradient);
}

void GpuBackend::elementLoss(bool isBinary, float smoothing, View scores, View targets, View results, View gradient)
{
    const std::int64_t samples = results.size / sampleScoreSize;
    const std::int64_t width = scores.size / samples;
    m_kernels.inTeams("elementLoss", samples, width, width, isBinary, smoothing, scores, targets, results, gradient);
}

void GpuBackend::binaryCrossEntropy(float smoothing, View scores, View targets, View results, View gradient)
{
    elementLoss(true, smoothing, scores, targets, results, gradient);
}

void GpuBackend::meanSquaredError(View scores, View targets, View results, View gradient)
{
    elementLoss(false, 0, scores, targets, results, gradient);
}

void GpuBackend::ctc(Grid grid, View scores, View labels, View results, View gradient)
{
    const std::int64_t samples = results.size / sampleScoreSize;
    const std::int64_t pathsPerSample = 2 * grid.positions * (2 * grid.positions + 1);
    const std::int64_t most = std::max<std::int64_t>(mostScratchFloats / pathsPerSample, 1);
    const View divisors = logSumExp(scores, grid.channels);
    const int directions = gradient ? 2 : 1;
    for (std::int64_t first = 0; first < samples; first += most) {
        const std::int64_t count = std::min(most, samples - first);
        const auto own = [&](View all) { return all.slice(all.size / samples * first, all.size / samples * count); };
        const View paths = m_paths.take(count * pathsPerSample);
        m_kernels.inGroups("ctcPaths", count * directions, directions, grid.positions, grid.channels, own(scores),
                           own(divisors), own(labels), paths, own(results));
        if (gradient)
            m_kernels.forEach("ctcGradient", own(gradient).size, grid.positions, grid.channels, 1.0 / samples,
                              own(scores), own(divisors), own(labels), paths, own(results), own(gradient));
    }
}

} // namespace strata::gpu
