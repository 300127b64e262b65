#include "diagnostics/InputGauge.h"

#include "core/Text.h"

#include <fmt/core.h>

#include <algorithm>

namespace strata {
namespace {

constexpr double stretchSeconds = 1;
constexpr std::int64_t stretchSteps = 8;
constexpr int stretchesInARow = 3;
constexpr double slowShare = 0.3;

double sumOf(const StageSeconds& stages)
{
    double sum = 0;
    for (const auto& [stage, seconds] : stages)
        sum += seconds;
    return sum;
}

bool isSlow(const StepTimes& stretch)
{
    // A wait with no work behind it is that of a busy machine, and no change to the data would help.
    return stretch.secondsWaited >= slowShare * stretch.seconds && sumOf(stretch.stages) >= stretch.secondsWaited / 2;
}

struct Culprit {
    std::string name;
    std::string remedy;
};

Culprit culpritOf(const std::string& stage)
{
    if (stage == readingStage) {
        return {"reading and decoding the samples",
                "Keep the data on a fast local disk, or store it smaller, near the size of the input. Decoded files "
                "are cached as far as memory allows, so later epochs may be quicker."};
    }
    if (stage == fittingStage)
        return {"resizing the samples", "Store the samples at the size of the input."};
    if (stage == scalingStage)
        return {"scaling the samples' values", "Store the values ready scaled, and set data.scale to \"none\"."};
    return {fmt::format("the augmentation step {}", stage), fmt::format("Take {} out of data.augment.", stage)};
}

Diagnosis slowInput(const StepTimes& times)
{
    const auto& [stage, seconds] = *std::ranges::max_element(times.stages, {}, &StageSeconds::value_type::second);
    const Culprit culprit = culpritOf(stage);
    return {.topic = Topic::SlowInput,
            .text = fmt::format("Training waits for data {:.0f}% of the time, mostly for {}.",
                                100 * times.secondsWaited / times.seconds, culprit.name),
            .evidence = fmt::format("The last {} took {:.1f} s and waited {:.1f} s of that. That stage is {:.0f}% of "
                                    "the work of making a batch.",
                                    counted(times.steps, "step"), times.seconds, times.secondsWaited,
                                    100 * seconds / sumOf(times.stages)),
            .advice = culprit.remedy + " Or train on fewer threads, which leaves more cores to load data."};
}

} // namespace

StepTimes StepTimes::since(const StepTimes& earlier) const
{
    StepTimes stretch{.steps = steps - earlier.steps,
                      .seconds = seconds - earlier.seconds,
                      .secondsWaited = secondsWaited - earlier.secondsWaited,
                      .stages = stages};
    for (const auto& [stage, spent] : earlier.stages)
        stretch.stages[stage] = std::max(stretch.stages[stage] - spent, 0.0);
    return stretch;
}

std::optional<Diagnosis> InputGauge::read(const StepTimes& totals)
{
    if (totals.seconds - m_stretchBegan.seconds < stretchSeconds || totals.steps - m_stretchBegan.steps < stretchSteps)
        return std::nullopt;
    m_slowStretches = isSlow(totals.since(m_stretchBegan)) ? m_slowStretches + 1 : 0;
    m_stretchBegan = totals;
    if (m_slowStretches == 0)
        m_slowSince = totals;
    return m_slowStretches == stretchesInARow ? std::optional(slowInput(totals.since(m_slowSince))) : std::nullopt;
}

} // namespace strata
