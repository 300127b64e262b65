#include "gpu/GpuBackend.h"

#include <algorithm>
#include <cmath>

namespace strata::gpu {

GpuBackend::GpuBackend(std::unique_ptr<Driver> driver)
    : m_driver(std::move(driver)),
      m_kernels(*m_driver),
      m_convolver(*m_driver, m_kernels),
      m_attender(*m_driver, m_kernels),
      m_divisors(*m_driver),
      m_paths(*m_driver),
      m_pixelSums(*m_driver)
{
}

std::unique_ptr<Collective> GpuBackend::join(const std::string& ticket, int rank, int count)
{
    return m_driver->join(ticket, rank, count);
}

std::int64_t GpuBackend::freeBytes() const
{
    // For the patches, the stages and what the libraries take.
    constexpr std::int64_t reserve = 4 * mostScratchFloats * sizeof(float);
    const std::int64_t free = m_driver->freeBytes();
    return free - std::min(reserve, free / 2);
}

std::unique_ptr<Buffer> GpuBackend::allocate(std::int64_t floats)
{
    return m_driver->allocate(floats);
}

void GpuBackend::upload(std::span<const float> from, View to)
{
    for (std::int64_t first = 0; first < to.size; first += mostScratchFloats) {
        const std::int64_t count = std::min(mostScratchFloats, to.size - first);
        SizedStage& next = m_stages[m_uploads++ % m_stages.size()];
        if (next.floats < count) {
            next = {};
            next = {m_driver->newStage(count), count};
        }
        std::copy_n(from.data() + first, count, next.stage->acquire());
        next.stage->send(to.slice(first, count));
    }
}

void GpuBackend::download(View from, std::span<float> to)
{
    if (from)
        m_driver->download(from, to.data());
}

void GpuBackend::fill(float value, View to)
{
    m_kernels.forEach("fill", to.size, value, to);
}

void GpuBackend::fillRows(View row, View to)
{
    m_kernels.forEach("repeatRow", to.size, row.size, false, row, to);
}

void GpuBackend::copyColumns(int count, Columns source, Columns target, View from, View to)
{
    m_kernels.forEach("copyColumns", from.size / source.rowWidth * count, count, source.rowWidth, target.rowWidth,
                      from.slice(source.first, from.size - source.first),
                      to.slice(target.first, to.size - target.first));
}

void GpuBackend::swapAxes(AxisSwap swap, View from, View to)
{
    if (swap.inner == 1)
        m_kernels.transpose(swap.first, swap.second, false, from, to);
    else
        m_kernels.forEach("swapAxes", to.size, swap.first, swap.second, swap.inner, from, to);
}

void GpuBackend::gather(Gathering gathering, View table, View from, View to)
{
    m_kernels.forEach("gather", to.size, gathering.sources, gathering.results, gathering.channels, table, from, to);
}

void GpuBackend::combine(float leftFactor, View left, float rightFactor, View right, View result)
{
    m_kernels.forEach("combine", result.size, leftFactor, left, rightFactor, right, result);
}

void GpuBackend::moveTowards(float share, View target, View mean)
{
    m_kernels.forEach("moveTowards", mean.size, share, target, mean);
}

void GpuBackend::multiply(View left, View right, View result)
{
    m_kernels.forEach("multiply", result.size, left, right, result);
}

void GpuBackend::spreadOverPositions(Grid grid, float factor, View perChannel, View x, View result)
{
    m_kernels.forEach("spreadOverPositions", result.size, grid.sampleSize(), grid.channels, factor, perChannel, x,
                      result);
}

void GpuBackend::sumOverPositions(Grid grid, float factor, View left, View right, View result)
{
    m_kernels.sum({.term = right ? TermProduct : TermValue,
                   .samples = static_cast<int>(result.size / grid.channels),
                   .columns = grid.channels,
                   .factor = factor},
                  {.x = left, .other = right, .first = result});
}

void GpuBackend::addColumnSums(View matrix, View sums)
{
    m_kernels.sum({.outcome = OutcomeAdded, .columns = static_cast<int>(sums.size), .factor = 1},
                  {.x = matrix, .first = sums});
}

void GpuBackend::addSquares(float factor, View x, View total)
{
    m_kernels.sum({.term = TermProduct, .outcome = OutcomeAdded, .columns = 1, .factor = factor},
                  {.x = x, .other = x, .first = total});
}

void GpuBackend::multiplyMatrices(MatrixProduct product, View left, View right, View result)
{
    m_kernels.multiply(product, left, right, result);
}

void GpuBackend::multiplyBatches(int count, MatrixProduct product, View left, View right, View result)
{
    m_driver->multiply(product, count, {left, product.transposeLeft ? product.rows : product.depth, left.size / count},
                       {right, product.transposeRight ? product.depth : product.columns, right.size / count},
                       {result, product.columns, result.size / count});
}

void GpuBackend::update(const Update& update, View gradient, View mean, View square, View weights)
{
    using enum Update::Rule;
    const bool isAdam = update.rule == Adam || update.rule == AdamW;
    const auto bias = [&](double decay) { return isAdam ? 1 - std::pow(decay, update.step) : 1; };
    const Stride stride{.gradientFactor = static_cast<float>(update.gradientFactor),
                        .weightDecay = static_cast<float>(update.rule == AdamW ? 0 : update.weightDecay),
                        .shrink = static_cast<float>(update.rule == AdamW ? update.rate * update.weightDecay : 0),
                        .rate = static_cast<float>(update.rate / bias(update.meanDecay)),
                        .momentum = static_cast<float>(update.meanDecay),
                        .meanShare = static_cast<float>(1 - update.meanDecay),
                        .squareShare = static_cast<float>(1 - update.squareDecay),
                        .unbias = static_cast<float>(1 / std::sqrt(bias(update.squareDecay))),
                        .epsilon = static_cast<float>(update.epsilon),
                        .nesterov = update.nesterov};
    m_kernels.forEach("update", weights.size, stride, gradient, mean, square, weights);
}

} // namespace strata::gpu
