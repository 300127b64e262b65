#include "runs/loop/TrainingLoop.h"

#include "core/Text.h"
#include "runs/start/EarlyStopping.h"
#include "runs/store/Failure.h"
#include "runs/store/RateChanges.h"
#include "runs/store/Weights.h"

#include <fmt/core.h>

#include <algorithm>

namespace strata {
namespace {

using Level = RunMessage::Level;

// In seconds of running time.
constexpr double checkpointInterval = 300;
constexpr double statisticsInterval = 0.5;

/// However large the model, statistics take no more than this share of the time.
constexpr double statisticsShare = 0.01;

/// Unwinds a run that has diverged.
struct Diverged {
    RunMessage finding;
};

RunMessage messageOf(const Diagnosis& diagnosis, Level level)
{
    return {.level = level,
            .text = diagnosis.text,
            .topic = fmt::format("{}{}", diagnosis.withdraws ? withdrawnPrefix : "", topicName(diagnosis.topic)),
            .evidence = diagnosis.evidence,
            .advice = diagnosis.advice};
}

std::int64_t stepsOf(const Training& training, const char* setting)
{
    return training.settings.has(setting) ? training.settings.integer(setting) : 0;
}

} // namespace

TrainingLoop::TrainingLoop(const RunRequest& request, Preparation& preparation, std::optional<RunLock> lock,
                           Pacer& pacer, RunObserver& observer)
    : m_request(request),
      m_preparation(preparation),
      m_pacer(pacer),
      m_observer(observer),
      m_position(preparation.start().position),
      m_scores(preparation.start().scores),
      m_hooks{.poll = [&pacer] { pacer.poll(); }, .warn = [this](const std::string& text) { m_journal.warn(text); }},
      m_front(preparation.layout().replicas > 1
                  ? nullptr
                  : FrozenFront::separate(preparation.experiment(), preparation.dataset(), trainer(), m_hooks.poll)),
      m_replicas(preparation.layout(), trained(), dataset(), trainer()),
      m_recalibration(trained(), dataset(), trainer(), m_hooks.warn),
      m_validation(trained(), dataset(), trainer(), preparation.layout().replicas),
      m_watcher(trained(), dataset(), trainer(), m_recalibration, preparation.length(), m_hooks.poll, m_hooks.warn),
      m_writer(request.folder, preparation.experiment(), preparation.start(), std::move(lock)),
      m_journal(m_writer, pacer, observer, m_position, preparation.start().record, request.waitsForSpace),
      m_speedometer(pacer, m_journal, stepsOf(training(), "validate_every"))
{
    const StartState& start = preparation.start();
    if (start.isSaved)
        m_saved = {m_position, m_scores};
    for (const auto& [metric, curve] : start.history.curves) {
        for (const MetricPoint& point : curve)
            m_watcher.recall(metric, point.step, point.value);
    }
    for (const RunMessage& message : start.history.messages) {
        if (message.isFinding() && !isWithdrawn(message, start.history.messages))
            m_watcher.recallFinding(message.topic, message.step);
    }
    for (const RunMessage& message : start.messages)
        m_journal.say(message);
    preparation.forgetStart();
    if (m_front && m_position.step == 0) {
        m_journal.note(fmt::format(
            "The layers before {} are frozen, and run once for each {}. Later epochs are quicker.",
            trained().model.layers.front().name, trained().data.views() > 1 ? "view of a sample" : "sample"));
    }
}

RunRecord TrainingLoop::run()
{
    RunState state = RunState::Finished;
    RunMessage failure{.level = Level::Error};
    try {
        try {
            trainToTheEnd();
        } catch (const StopRequested&) {
            state = RunState::Stopped;
            m_speedometer.logSpeed();
            save();
        }
    } catch (const Diverged& diverged) {
        state = RunState::Diverged;
        failure = diverged.finding;
    } catch (const std::exception& error) {
        state = RunState::Failed;
        failure.text = describeFailure(error);
    }
    if (!failure.text.empty())
        m_journal.say(failure);
    m_journal.close(state, failure.text);
    return m_journal.record();
}

bool TrainingLoop::isEvery(const char* setting) const
{
    const std::int64_t steps = stepsOf(training(), setting);
    return steps > 0 && m_position.step > 0 && m_position.step % steps == 0;
}

void TrainingLoop::trainToTheEnd()
{
    m_pacer.progress().length = m_preparation.length();
    m_pacer.progress().step = m_position.step;
    m_pacer.setClock(m_position.seconds);
    m_pacer.enter(RunPhase::Training);

    Loader loader = m_replicas.loader();
    // A fork's settings may score otherwise than its parent's did.
    const bool isUnscoredFork = m_saved && !m_journal.record().parent.empty() && m_journal.record().best.values.empty();
    OrderedActions ordered{.recalibration = m_request.origin && m_request.origin->recalibrate,
                           .validation = isUnscoredFork && !m_validation.empty()};
    while (!settle(ordered)) {
        if (m_pacer.progress().phase != RunPhase::Training)
            m_pacer.enter(RunPhase::Training);
        step(loader);
        ordered = obeyOrders();
    }
}

void TrainingLoop::step(Loader& loader)
{
    m_pacer.poll();
    const double began = m_pacer.seconds();
    takeSecondsInFront(); // What checks and saves took of it belongs to no step.
    const double waitedBefore = loader.secondsWaited();
    const Batch& batch = nextBatch(loader);
    m_watcher.beforeStep();
    const StepResult result = m_replicas.step(batch, m_hooks.poll);
    for (const std::string& warning : m_replicas.takeWarnings())
        m_journal.warn(warning);

    ++m_position.step;
    m_position.seconds = m_pacer.seconds();
    m_position.lossSum += result.loss * result.samples;
    m_position.lossSamples += result.samples;
    m_scores = {};
    m_journal.log("train/loss", result.loss);
    m_journal.log("learning_rate", result.learningRate);
    if (result.penalty)
        m_journal.log("train/penalty", *result.penalty);
    if (!std::isfinite(result.loss))
        diverge(std::isnan(result.loss) ? "The loss is NaN" : "The loss is infinite", &batch);
    if (result.accuracy)
        m_journal.log("train/accuracy", *result.accuracy);

    const StepSums sums{.steps = 1,
                        .samples = static_cast<double>(result.samples),
                        .seconds = m_position.seconds - began,
                        .secondsWaited = loader.secondsWaited() - waitedBefore,
                        .secondsInFront = takeSecondsInFront(),
                        .loss = result.loss * result.samples};
    const std::int64_t samplesLeft = (m_preparation.length().steps - m_position.step) * training().batchSize();
    m_speedometer.addStep(sums, m_position, m_front ? m_front->secondsLeft(samplesLeft) : 0);
    const Watcher::Report seen = m_watcher.afterStep({.batch = batch,
                                                      .loader = loader,
                                                      .loss = result.loss,
                                                      .seconds = sums.seconds,
                                                      .secondsWaited = sums.secondsWaited});
    if (seen.snapshot)
        m_journal.snap(*seen.snapshot);
    report(seen.diagnoses);
    followRateChanges();
    m_journal.flush();
    m_pacer.publish();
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
        m_journal.warn(warning);
    return *batch;
}

void TrainingLoop::showStatistics()
{
    if (!m_observer.wantsStatistics() || m_position.seconds < m_statisticsDue)
        return;
    const double began = m_pacer.seconds();
    m_observer.sawStatistics(trainer().statistics());
    m_statisticsDue = began + std::max(statisticsInterval, (m_pacer.seconds() - began) / statisticsShare);
}

void TrainingLoop::report(const std::vector<Diagnosis>& diagnoses)
{
    for (const Diagnosis& diagnosis : diagnoses)
        m_journal.say(messageOf(diagnosis, diagnosis.isHarmless ? Level::Note : Level::Warning));
}

void TrainingLoop::diverge(const std::string& symptom, const Batch* batch)
{
    m_journal.flush();
    const Diagnosis diagnosis = m_watcher.explain({.symptom = symptom,
                                                   .step = m_position.step,
                                                   .batch = batch,
                                                   .checkpoint = lastGoodStep(RunFolder(m_writer.folder()))});
    throw Diverged{messageOf(diagnosis, Level::Error)};
}

TrainingLoop::OrderedActions TrainingLoop::obeyOrders()
{
    const TakenOrders taken = takeOrders(m_writer.folder());
    for (const std::string& fault : taken.faults)
        m_journal.warn(fault);
    OrderedActions ordered;
    for (const Order& order : taken.orders) {
        switch (order.kind) {
        case Order::Kind::SetRate: setRate(order.rate); break;
        case Order::Kind::Save: ordered.checkpoint = true; break;
        case Order::Kind::Validate: ordered.validation = true; break;
        case Order::Kind::Recalibrate: ordered.recalibration = true; break;
        case Order::Kind::Stop: ordered.stop = true; break;
        }
    }
    return ordered;
}

void TrainingLoop::setRate(double rate)
{
    const double factor = rate / trainer().scheduledRate();
    if (!std::isfinite(factor)) {
        m_journal.warn("The learning rate cannot be changed here: its schedule stands at 0.");
        return;
    }
    m_journal.recordRateFactor(factor);
    followRateChanges();
}

/// A change that was ordered just now, or one that a resumed run has come to again.
void TrainingLoop::followRateChanges()
{
    const std::vector<RateChange>& changes = m_journal.record().rateChanges;
    if (const auto change = std::ranges::find(changes, m_position.step, &RateChange::step); change != changes.end()) {
        trainer().setRateFactor(change->factor);
        m_journal.say(rateMessage(trainer().scheduledRate() * change->factor));
    }
}

bool TrainingLoop::settle(const OrderedActions& ordered)
{
    const RunLength& length = m_preparation.length();
    const bool isLast = m_position.step >= length.steps;
    const bool epochEnds = m_position.step / length.stepsPerEpoch > m_position.epochsClosed;
    const bool isRegular = epochEnds || isEvery("validate_every");

    if (ordered.recalibration)
        resetMovingAverages();
    const bool validated = (isRegular || isLast || ordered.validation || ordered.recalibration) && validate(isRegular);
    if (m_scores.values.empty() && (isLast || checkpointIsScheduled(epochEnds)))
        recalibrate(); // Before the epoch is closed, so that a run which is stopped here comes to this again.
    if (epochEnds)
        closeEpoch();
    if (validated || epochEnds) // It may score samples, and so be stopped. By now the position is whole.
        report(m_watcher.afterValidation(m_scores.values));

    const auto reason = isLast ? std::nullopt : reasonToStopEarly(training(), m_position, m_scores);
    if (reason)
        m_journal.note(*reason);
    const bool isOver = isLast || reason;
    if (isOver || ordered.checkpoint || ordered.recalibration || m_scores.beats(m_journal.record().best) ||
        checkpointIsDue(epochEnds))
        save();
    acknowledge(ordered);
    if (isOver)
        compareWithBaseline();
    m_journal.flush();
    if (isOver)
        return true;
    stopIfBehind();
    if (ordered.stop)
        throw StopRequested();
    return false;
}

void TrainingLoop::resetMovingAverages()
{
    m_pacer.enter(RunPhase::Validating);
    const std::int64_t samples = m_recalibration.resetMovingAverages(m_hooks.poll);
    if (samples == 0) {
        m_journal.warn("There is nothing to recalibrate: the model has no batch norm that learns.");
        return;
    }
    m_saved.reset();
    m_journal.say({.text = fmt::format("Measured the running statistics afresh, on {}.", counted(samples, "sample")),
                   .topic = recalibratedTopic});
}

void TrainingLoop::recalibrate()
{
    try {
        if (!m_recalibration.measure(Recalibration::Effort::Regular, m_hooks.poll))
            return;
    } catch (const std::exception&) {
        save(); // What was learnt is sound, whatever keeps it from being measured.
        throw;
    }
    // This changes the position too, so a checkpoint of this step that was measured briefly is written again.
    m_position.seconds = m_pacer.seconds();
}

bool TrainingLoop::validate(bool isRegular)
{
    m_speedometer.logSpeed();
    if (m_validation.empty() || !m_scores.values.empty())
        return false;
    m_pacer.enter(RunPhase::Validating);
    const double began = m_pacer.seconds();
    recalibrate();
    if (!m_previews && m_observer.wantsStatistics() && dataset().task().type->takes(LabelKind::Masks))
        m_previews.emplace(dataset());
    try {
        m_recalibration.apply([this] {
            m_scores = {.step = m_position.step,
                        .values = m_validation.score(m_hooks, m_previews ? &*m_previews : nullptr)};
        });
    } catch (const std::exception&) {
        save(); // What was learnt is sound, whatever keeps it from being scored.
        throw;
    }
    m_position.seconds = m_pacer.seconds();
    if (m_previews)
        m_observer.sawMasks(m_previews->all());
    m_journal.recordBaseline(m_validation.baseline());
    m_speedometer.addValidation(std::max(m_position.seconds - began - takeSecondsInFront(), 0.0));
    for (const auto& [metric, value] : m_scores.values)
        m_journal.log(metric, value);
    if (std::isnan(m_scores.find("validation/loss").value_or(0)))
        diverge("The validation loss is NaN");

    if (m_scores.beats(m_journal.record().best))
        m_position.validationsWaited = 0;
    else if (isRegular && !m_scores.decidingMetric().empty())
        ++m_position.validationsWaited;
    return true;
}

void TrainingLoop::acknowledge(const OrderedActions& ordered)
{
    if (ordered.validation && m_validation.empty())
        m_journal.warn("There is nothing to validate on: the experiment has no validation split.");
    else if (ordered.validation)
        m_journal.note(fmt::format("Validated at step {}.", formatCount(m_position.step)));
    if (ordered.checkpoint)
        m_journal.note(fmt::format("Saved a checkpoint at step {}.", formatCount(m_position.step)));
}

void TrainingLoop::closeEpoch()
{
    const std::optional<double> validated = m_scores.find("validation/loss");
    trainer().observeEpochLoss(validated.value_or(m_position.epochLoss()));
    m_position.closedLoss = validated ? std::nullopt : std::optional(m_position.epochLoss());
    ++m_position.epochsClosed;
    m_position.lossSum = 0;
    m_position.lossSamples = 0;
}

void TrainingLoop::compareWithBaseline()
{
    const RunRecord& record = m_journal.record();
    const std::string metric = record.shortfall();
    if (metric.empty() || m_position.step == 0)
        return;
    m_journal.warn("The model does not beat its baseline on the validation split. " +
                   record.baseline.compare(metric, *record.best.find("validation/" + metric)));
}

void TrainingLoop::stopIfBehind()
{
    const RunRecord& record = m_journal.record();
    if (!isPruned(m_request.pruningThresholds, record))
        return;
    const PruningThreshold& threshold = m_request.pruningThresholds.at(m_position.epochsClosed);
    m_journal.note(fmt::format("Stopped early: after {} the best {} is {:.4g}, and going on needed {:.4g}.",
                               counted(m_position.epochsClosed, "epoch"), threshold.metric,
                               *record.best.find(threshold.metric), threshold.value));
    throw StopRequested();
}

bool TrainingLoop::checkpointIsScheduled(bool epochEnds) const
{
    return training().settings.has("checkpoint_every") ? isEvery("checkpoint_every") : epochEnds;
}

bool TrainingLoop::checkpointIsDue(bool epochEnds) const
{
    if (checkpointIsScheduled(epochEnds))
        return true;
    if (training().settings.has("checkpoint_every"))
        return false;
    // One more step must not carry the run past the interval.
    const double unsaved = m_position.seconds - (m_saved ? m_saved->first.seconds : 0);
    return unsaved + m_speedometer.secondsPerStep() >= checkpointInterval;
}

void TrainingLoop::save()
{
    if (m_saved == std::pair(m_position, m_scores))
        return;
    m_pacer.enter(RunPhase::Saving);
    try {
        // Scores are saved with the statistics that gave them.
        using enum Recalibration::Effort;
        m_recalibration.measure(m_scores.values.empty() ? Brief : Regular);
    } catch (const std::exception& error) {
        m_journal.warn(describeFailure(error) + " So this checkpoint has the moving averages of its batch norms.");
    }
    const LentTensors state = m_recalibration.checkpointState();
    for (const PlannedTensor& tensor : trainer().weights().tensors()) {
        if (!isFinite(state.at(tensor.name).values)) // Saving it would push a sound checkpoint out.
            diverge(tensor.name + " is no longer finite");
    }
    m_journal.save(m_scores, state);
    m_saved = {m_position, m_scores};
}

} // namespace strata
