#include "runs/TrainingLoop.h"

#include "core/Text.h"
#include "runs/Failure.h"
#include "runs/Weights.h"

#include <fmt/core.h>

#include <utility>

namespace strata {
namespace {

using Level = RunMessage::Level;

// All in seconds of running time.
constexpr double checkpointInterval = 300;
constexpr double speedInterval = 2;
constexpr double statisticsInterval = 0.5;
constexpr double progressMemory = 3;

/// However large the model, statistics take no more than this share of the time.
constexpr double statisticsShare = 0.01;

struct Divergence {
    /// "The loss is NaN"
    std::string symptom;
};

} // namespace

TrainingLoop::TrainingLoop(Preparation& preparation, RunWriter& writer, Pacer& pacer, RunObserver& observer)
    : m_preparation(preparation),
      m_writer(writer),
      m_pacer(pacer),
      m_observer(observer),
      m_poll([&pacer] { pacer.poll(); }),
      m_record(preparation.record())
{
}

RunRecord TrainingLoop::run(const Hurdles& hurdles)
{
    RunState state = RunState::Finished;
    std::string failure;
    try {
        try {
            trainToTheEnd(hurdles);
        } catch (const StopRequested&) {
            state = RunState::Stopped;
            logSpeed();
            save();
        }
    } catch (const Divergence& divergence) {
        state = RunState::Diverged;
        failure = fmt::format("{} at step {}: the run has diverged. Try a lower learning rate, a warm-up or clip_norm.",
                              divergence.symptom, formatCount(m_position.step));
    } catch (const std::exception& error) {
        state = RunState::Failed;
        failure = describeFailure(error);
    }
    close(state, failure);
    return m_record;
}

void TrainingLoop::trainToTheEnd(const Hurdles& hurdles)
{
    const RunLength& length = m_preparation.length();
    m_observer.recorded(m_record);
    for (const RunMessage& message : m_preparation.messages())
        say(message.level, message.text);
    m_pacer.progress().length = length;
    m_pacer.setClock(m_position.seconds);
    m_pacer.enter(RunPhase::Training);

    Validation validation(m_preparation.experiment(), m_preparation.dataset(), m_preparation.trainer());
    Loader loader(m_preparation.dataset(), m_preparation.experiment().training, m_position.step);
    for (bool runEnds = false; !runEnds;) {
        if (m_position.step < length.steps)
            step(loader);
        runEnds = m_position.step >= length.steps;
        const bool epochEnds = m_position.step / length.stepsPerEpoch > m_position.epochsClosed;

        Scores scores;
        if (epochEnds || runEnds) {
            logSpeed();
            scores = validate(validation);
        }
        if (epochEnds)
            closeEpoch(scores);
        if (runEnds || scores.beats(m_record.best) || checkpointIsDue(epochEnds))
            save(scores);
        if (!runEnds)
            stopIfBehind(hurdles);
        if (!runEnds && m_pacer.progress().phase != RunPhase::Training)
            m_pacer.enter(RunPhase::Training);
    }
}

void TrainingLoop::step(Loader& loader)
{
    m_pacer.poll();
    const double began = m_pacer.seconds();
    const double waitedBefore = loader.secondsWaited();
    const Batch& batch = nextBatch(loader);
    const StepResult result = m_preparation.trainer().step(batch, m_poll);

    ++m_position.step;
    m_position.seconds = m_pacer.seconds();
    m_position.lossSum += result.loss * batch.samples;
    m_position.lossSamples += batch.samples;
    log("train/loss", result.loss);
    log("learning_rate", result.learningRate);
    if (result.penalty)
        log("train/penalty", *result.penalty);
    if (!std::isfinite(result.loss))
        throw Divergence{std::isnan(result.loss) ? "The loss is NaN" : "The loss is infinite"};
    if (result.accuracy)
        log("train/accuracy", *result.accuracy);

    const StepSums sums{.steps = 1,
                        .samples = static_cast<double>(batch.samples),
                        .seconds = m_position.seconds - began,
                        .secondsWaited = loader.secondsWaited() - waitedBefore,
                        .loss = result.loss * batch.samples};
    m_sinceSpeedLogged.add(sums);
    if (m_sinceSpeedLogged.seconds >= speedInterval)
        logSpeed();
    m_writer.flush();
    showProgress(sums);
    showStatistics();
}

const Batch& TrainingLoop::nextBatch(Loader& loader)
{
    const Batch* batch = nullptr;
    try {
        batch = loader.next();
    } catch (const std::exception&) {
        save(); // The data is gone, but what was learnt from it is sound.
        throw;
    }
    for (const std::string& warning : loader.takeWarnings())
        say(Level::Warning, warning);
    return *batch;
}

void TrainingLoop::showProgress(const StepSums& step)
{
    m_recent.add(step, progressMemory);
    RunProgress& progress = m_pacer.progress();
    progress.step = m_position.step;
    progress.loss = m_recent.loss / m_recent.samples;
    progress.epochLoss = m_position.epochLoss();
    progress.samplesPerSecond = m_recent.samples / m_recent.seconds;
    const auto stepsLeft = static_cast<double>(progress.length.steps - progress.step);
    const auto validationsLeft = static_cast<double>(progress.epochs() - m_position.epochsClosed);
    progress.secondsLeft = stepsLeft * m_recent.seconds / m_recent.steps + validationsLeft * m_validationSeconds;
    m_pacer.publish();
}

void TrainingLoop::showStatistics()
{
    if (!m_observer.wantsStatistics() || m_position.seconds < m_statisticsDue)
        return;
    const double began = m_pacer.seconds();
    m_observer.inspected(m_preparation.trainer().statistics());
    m_statisticsDue = began + std::max(statisticsInterval, (m_pacer.seconds() - began) / statisticsShare);
}

void TrainingLoop::logSpeed()
{
    const StepSums sums = std::exchange(m_sinceSpeedLogged, {});
    if (sums.seconds <= 0)
        return;
    log("speed/samples_per_second", sums.samples / sums.seconds);
    log("speed/data_wait", std::min(sums.secondsWaited / sums.seconds, 1.0));
}

Scores TrainingLoop::validate(Validation& validation)
{
    if (validation.empty())
        return {};
    m_pacer.enter(RunPhase::Validating);
    const double began = m_pacer.seconds();
    const auto warn = [this](const std::string& warning) { say(Level::Warning, warning); };
    Scores scores{.step = m_position.step, .values = validation.score({.poll = m_poll, .warn = warn})};
    m_position.seconds = m_pacer.seconds();
    m_validationSeconds = m_position.seconds - began;
    for (const auto& [metric, value] : scores.values)
        log(metric, value);
    if (std::isnan(scores.find("validation/loss").value_or(0)))
        throw Divergence{"The validation loss is NaN"};
    return scores;
}

void TrainingLoop::closeEpoch(const Scores& scores)
{
    m_preparation.trainer().observeEpochLoss(scores.find("validation/loss").value_or(m_position.epochLoss()));
    ++m_position.epochsClosed;
    m_position.lossSum = 0;
    m_position.lossSamples = 0;
}

void TrainingLoop::stopIfBehind(const Hurdles& hurdles)
{
    if (!missedHurdle(hurdles, m_record))
        return;
    const Hurdle& hurdle = hurdles.at(m_position.epochsClosed);
    say(Level::Note, fmt::format("Stopped early: after {} the best {} is {:.4g}, and going on needed {:.4g}.",
                                 counted(m_position.epochsClosed, "epoch"), hurdle.metric,
                                 *m_record.best.find(hurdle.metric), hurdle.value));
    throw StopRequested{};
}

bool TrainingLoop::checkpointIsDue(bool epochEnds) const
{
    const Settings& settings = m_preparation.experiment().training.settings;
    if (settings.has("checkpoint_every"))
        return m_position.step % settings.integer("checkpoint_every") == 0;
    // One more step must not carry the run past the interval.
    const double unsaved = m_position.seconds - (m_saved ? m_saved->seconds : 0);
    return epochEnds || unsaved + m_recent.seconds / m_recent.steps >= checkpointInterval;
}

void TrainingLoop::save(const Scores& scores)
{
    if (m_saved && m_saved->step == m_position.step)
        return;
    m_pacer.enter(RunPhase::Saving);
    const Tensors state = m_preparation.trainer().saveState();
    for (const PlannedTensor& tensor : m_preparation.trainer().weights().tensors()) {
        if (!isFinite(state.at(tensor.name))) // Saving it would push a sound checkpoint out.
            throw Divergence{tensor.name + " is no longer finite"};
    }

    RunRecord record = m_record;
    record.steps = m_position.step;
    record.seconds = m_position.seconds;
    if (scores.beats(record.best))
        record.best = scores;
    m_writer.save(m_position, scores, state, record);
    m_record = std::move(record);
    m_saved = m_position;
    m_observer.recorded(m_record);
}

void TrainingLoop::close(RunState state, const std::string& failure)
{
    m_record.state = state;
    m_record.failure = failure;
    m_record.steps = m_position.step;
    m_record.seconds = m_position.seconds;
    try {
        if (!failure.empty())
            say(Level::Error, failure);
        m_writer.flush();
        m_writer.write(m_record);
    } catch (const std::exception& error) {
        // With its lock gone, the folder reads as Failed even if this could not be written into it.
        if (failure.empty()) {
            m_record.state = RunState::Failed;
            m_record.failure = describeFailure(error);
            m_observer.said({.level = Level::Error, .step = m_position.step, .text = m_record.failure});
        }
    }
    m_observer.recorded(m_record);
}

void TrainingLoop::log(const std::string& metric, double value)
{
    const double epoch =
        static_cast<double>(m_position.step) / static_cast<double>(m_preparation.length().stepsPerEpoch);
    const Scalar scalar{metric,
                        {.step = m_position.step, .epoch = epoch, .seconds = m_position.seconds, .value = value}};
    m_writer.add(scalar);
    m_observer.measured(scalar);
    m_record.last.step = m_position.step;
    m_record.last.values[metric] = value;
}

void TrainingLoop::say(Level level, const std::string& text)
{
    const RunMessage message{.level = level, .step = m_position.step, .text = text};
    m_observer.said(message);
    m_writer.add(message);
}

} // namespace strata
