#include "runs/loop/Speedometer.h"

#include <utility>

namespace strata {
namespace {

// In seconds of running time.
constexpr double logInterval = 2;
constexpr double progressMemory = 3;

} // namespace

void Speedometer::addStep(const StepSums& step, const RunPosition& position, double frontSecondsLeft)
{
    m_sinceLogged.add(step);
    if (m_sinceLogged.seconds >= logInterval)
        logSpeed();

    m_recent.add(step, progressMemory);
    RunProgress& progress = m_pacer.progress();
    progress.step = position.step;
    progress.loss = m_recent.loss / m_recent.samples;
    progress.epochLoss = position.epochLoss();
    progress.samplesPerSecond = m_recent.samples / m_recent.seconds;
    const std::int64_t stepsLeft = progress.length.steps - progress.step;
    const std::int64_t validationsLeft =
        progress.epochs() - position.epochsClosed + (m_validateEvery > 0 ? stepsLeft / m_validateEvery : 0);
    const double eachStep = (m_recent.seconds - m_recent.secondsInFront) / m_recent.steps;
    progress.secondsLeft = frontSecondsLeft + static_cast<double>(stepsLeft) * eachStep +
                           static_cast<double>(validationsLeft) * m_validationSeconds;
}

void Speedometer::logSpeed()
{
    const StepSums sums = std::exchange(m_sinceLogged, {});
    if (sums.seconds <= 0)
        return;
    m_journal.log("speed/samples_per_second", sums.samples / sums.seconds);
    m_journal.log("speed/data_wait", std::min(sums.secondsWaited / sums.seconds, 1.0));
}

} // namespace strata
