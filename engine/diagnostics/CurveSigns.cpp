#include "diagnostics/CurveSigns.h"

#include "core/Text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace strata {

void LossTrail::add(std::int64_t step, double loss)
{
    constexpr std::int64_t mostPools = 1024;
    if (step < 1 || !std::isfinite(loss))
        return;
    while ((step - 1) / m_stepsPerPool >= mostPools) {
        m_pools.resize(mostPools);
        for (std::int64_t index = 0; index < mostPools / 2; ++index) {
            const Pool first = m_pools[2 * index];
            const Pool second = m_pools[2 * index + 1];
            m_pools[index] = {first.sum + second.sum, first.count + second.count};
        }
        m_pools.resize(mostPools / 2);
        m_stepsPerPool *= 2;
    }
    const std::int64_t index = (step - 1) / m_stepsPerPool;
    m_pools.resize(std::max(std::ssize(m_pools), index + 1));
    m_pools[index].sum += loss;
    ++m_pools[index].count;
}

double LossTrail::mean(std::int64_t from, std::int64_t to) const
{
    Pool all;
    const std::int64_t end = std::min(ceilDivide(to, m_stepsPerPool), std::ssize(m_pools));
    for (std::int64_t index = from / m_stepsPerPool; index < end; ++index) {
        all.sum += m_pools[index].sum;
        all.count += m_pools[index].count;
    }
    return all.count > 0 ? all.sum / all.count : NAN;
}

double LossTrail::at(std::int64_t step) const
{
    return mean(step * 9 / 10, step);
}

std::optional<Diagnosis> stuckAtChance(const LossTrail& trail, std::int64_t step, double chance,
                                       const Training& training)
{
    const std::int64_t patience = training.task().traits.stepsAtChance;
    constexpr double nearChance = 0.98;
    constexpr double falling = 0.99;
    if (step < patience + training.learningRate.integer("warmup") || chance <= 0)
        return std::nullopt;
    const double earlier = trail.mean(step / 2, step * 3 / 4);
    const double later = trail.mean(step * 3 / 4, step);
    const bool isStuck = later >= nearChance * chance && later >= falling * earlier;
    if (!isStuck)
        return std::nullopt;
    return Diagnosis{
        .topic = Topic::StuckAtChance,
        .text = "The loss is stuck at chance: the model does no better than one that ignores its input.",
        .evidence = fmt::format("The training loss was {:.3g} over the last {} and {:.3g} before that. Guessing "
                                "from the labels alone gives {:.3g}.",
                                later, counted(step - step * 3 / 4, "step"), earlier, chance),
        .advice = "Find a better learning rate with the range test. If none helps, check that the labels belong to "
                  "their samples, and that the scaling and the augmentation leave something to see."};
}

void ValidationTrail::add(std::int64_t step, double loss)
{
    constexpr double clearlyWorse = 1.1;
    if (!std::isfinite(loss) || (m_lowest && step <= m_latest.step))
        return;
    m_latest = {step, loss};
    if (!m_lowest || loss < m_lowest->loss)
        m_lowest = m_latest;
    m_worse = loss > clearlyWorse * m_lowest->loss ? m_worse + 1 : 0;
}

std::optional<Diagnosis> ValidationTrail::overfitting(const LossTrail& training, double chance,
                                                      std::int64_t stepsPerEpoch) const
{
    constexpr int validationsInARow = 3;
    // Near 0, a loss doubles when a single sample changes sides.
    constexpr double leastRise = 0.01;
    constexpr double clearlyBetter = 0.8;
    if (m_worse < validationsInARow || m_latest.step - m_lowest->step < 2 * stepsPerEpoch)
        return std::nullopt;
    const double then = training.at(m_lowest->step);
    const double now = training.at(m_latest.step);
    const bool drawApart =
        m_latest.loss - m_lowest->loss > leastRise * chance && now < clearlyBetter * std::min(then, m_lowest->loss);
    if (!drawApart)
        return std::nullopt;
    const std::string epoch = formatCount(ceilDivide(m_lowest->step, stepsPerEpoch));
    return Diagnosis{
        .topic = Topic::Overfitting,
        .text = fmt::format("The model is overfitting: its best epoch, by the validation loss, was epoch {}.", epoch),
        .evidence = fmt::format("Since step {} the validation loss has risen from {:.3g} to {:.3g}, while the training "
                                "loss fell from {:.3g} to {:.3g}.",
                                formatCount(m_lowest->step), m_lowest->loss, m_latest.loss, then, now),
        .advice = "Use the best checkpoint, and set training.patience to end such a run early. To get further, add "
                  "augmentation, dropout or weight decay, or more data."};
}

} // namespace strata
