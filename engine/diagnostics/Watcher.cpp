#include "diagnostics/Watcher.h"

#include "diagnostics/ChanceLoss.h"
#include "diagnostics/CurveSigns.h"
#include "diagnostics/Divergence.h"
#include "diagnostics/InputGauge.h"
#include "diagnostics/LayerSigns.h"
#include "diagnostics/ModelChecks.h"
#include "diagnostics/SnapshotTaking.h"

#include <fmt/core.h>

#include <algorithm>
#include <bitset>
#include <map>
#include <numeric>
#include <utility>

namespace strata {
namespace {

/// Until then, running statistics are still on their way and a model may not have left its first guess.
constexpr std::int64_t settlingSteps = 100;

/// The best validation accuracy that one answer for all samples can have. None for a model without classes to tell.
std::optional<double> accuracyOfOneAnswer(const Dataset& dataset, const Training& training, const Plan& plan)
{
    const std::vector<std::int64_t> counts = dataset.classCounts(dataset.split(Split::Validation));
    if (counts.empty() || !training.task().traits.countsCorrect)
        return std::nullopt;
    const std::int64_t total = std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
    // With several binary outputs, accuracy is not that of the class, and rules nothing out.
    if (total == 0 || (training.task().traits.predictsFlags && elementCount(plan.output) > 1))
        return 1;
    return static_cast<double>(std::ranges::max(counts)) / static_cast<double>(total);
}

} // namespace

struct Watcher::Parts {
    /// An examination costs a few steps. So that a suspicion that proves false stays cheap, the next waits until the
    /// steps have doubled.
    class Rationing {
    public:
        bool allows(std::int64_t step) const { return step >= m_next; }
        void spend(std::int64_t step) { m_next = 2 * step; }

    private:
        std::int64_t m_next = 0;
    };

    bool wants(Topic topic) const { return !told.contains(topic); }
    bool isDue(std::int64_t step) const { return isOn && (isSnapshotStep(step) || step == length.steps); }

    void raise(std::optional<Diagnosis> diagnosis, std::vector<Diagnosis>& raised)
    {
        if (diagnosis && told.emplace(diagnosis->topic, trainer.stepsDone()).second)
            raised.push_back(std::move(*diagnosis));
    }

    void withdraw(Topic topic, bool isOver, std::string_view reason, std::vector<Diagnosis>& raised)
    {
        if (!isOver || wants(topic) || told.at(topic) == trainer.stepsDone())
            return;
        told.erase(topic);
        raised.push_back({.topic = topic,
                          .text = fmt::format("The finding “{}” no longer holds: {}.", topicTitle(topic), reason),
                          .isHarmless = true,
                          .withdraws = true});
    }

    /// Looks again at the findings that validation bears on.
    void reconsider(std::optional<double> accuracy, std::vector<Diagnosis>& raised)
    {
        if (!wants(Topic::Overfitting))
            withdraw(Topic::Overfitting, validationLoss.bestStep() > told.at(Topic::Overfitting),
                     "the validation loss has reached a new low", raised);
        const bool isLast = trainer.stepsDone() == length.steps;
        if (!wants(Topic::SingleClass) && oneAnswerAccuracy)
            withdraw(Topic::SingleClass, accuracy > *oneAnswerAccuracy + 0.01 || (isLast && !singleClass()),
                     "the model now tells the classes apart", raised);
        if (!wants(Topic::BatchNormGap) && isLast)
            withdraw(Topic::BatchNormGap, !checks.batchNormGap(chance.value(), poll),
                     "the running statistics have caught up", raised);
    }

    Snapshot snap(const Batch& batch)
    {
        const Probe probe(trainer.weights(), experiment.model, experiment.training);
        Snapshot snapshot = takeSnapshot(trainer, probe, batch);
        StepTimes stretch = times.since(std::exchange(timesAtSnapshot, times));
        snapshot.computeSeconds = std::max(stretch.seconds - stretch.secondsWaited, 0.0);
        snapshot.waitSeconds = std::max(stretch.secondsWaited, 0.0);
        snapshot.inputSeconds = std::move(stretch.stages);
        return snapshot;
    }

    void judgeLayers(const Snapshot& snapshot, std::vector<Diagnosis>& raised)
    {
        // One batch can mislead, and a layer that starts at 0 holds the first gradient back.
        if (snapshot.step == 1)
            return;
        const bool looksDead = std::ranges::any_of(
            snapshot.layers, [](const LayerSnapshot& layer) { return layer.deadShare >= float{deadlyShare}; });
        if (looksDead && wants(Topic::DeadUnits) && unitExaminations.allows(snapshot.step)) {
            unitExaminations.spend(snapshot.step);
            raise(checks.deadUnits(), raised);
        }
        // No gradient passes dead units, and that needs no finding of its own.
        const std::optional<Diagnosis> vanishing = looksDead ? std::nullopt : vanishingGradients(snapshot, plan);
        vanished <<= 1;
        vanished[0] = vanishing.has_value();
        if (vanished.count() >= 2)
            raise(vanishing, raised);
        withdraw(Topic::DeadUnits, !looksDead, "the units are active again", raised);
        withdraw(Topic::VanishingGradients, vanished.none() && !looksDead, "the gradients now reach the early layers",
                 raised);
        withdraw(Topic::SlowInput, snapshot.waitSeconds < snapshot.computeSeconds / 50, "the data now keeps up",
                 raised);
    }

    /// What validation does not rule out is suspected. One on measured statistics says nothing of the moving ones.
    bool suspectsGap(std::optional<double> loss, std::int64_t step) const
    {
        if (!recalibration.isPossible() || !wants(Topic::BatchNormGap))
            return false;
        return recalibration.isOn() || !loss || *loss > trainingLoss.at(step) + chance.value() / 10;
    }

    std::optional<Diagnosis> singleClass()
    {
        std::optional<Diagnosis> diagnosis;
        recalibration.measure(Recalibration::Effort::Brief, poll);
        recalibration.apply([&] { diagnosis = checks.singleClass(poll); });
        return diagnosis;
    }

    const Experiment experiment;
    const Dataset& dataset;
    Trainer& trainer;
    Recalibration& recalibration;
    RunLength length;
    std::function<void()> poll;
    ProbeBatches::Warn warn;

    bool isOn = experiment.training.settings.flag("monitoring");
    const Plan& plan = trainer.plan();
    std::optional<double> oneAnswerAccuracy = accuracyOfOneAnswer(dataset, experiment.training, plan);
    ModelChecks checks{experiment, dataset, trainer.weights(), warn};
    ChanceLoss chance{experiment.training, plan.output};

    /// The findings that stand, with their steps.
    std::map<Topic, std::int64_t> told;
    LossTrail trainingLoss;
    ValidationTrail validationLoss;
    StepTimes times;
    StepTimes timesAtSnapshot;
    InputGauge input;
    Rationing unitExaminations;
    Rationing modelExaminations;
    /// Whether gradients did, at each of the last snapshots.
    std::bitset<3> vanished;
};

Watcher::Watcher(const Experiment& experiment, const Dataset& dataset, Trainer& trainer, Recalibration& recalibration,
                 const RunLength& length, std::function<void()> poll, std::function<void(const std::string&)> warn)
    : m_parts(new Parts{experiment, dataset, trainer, recalibration, length, std::move(poll), std::move(warn)})
{
}

Watcher::~Watcher() = default;

void Watcher::recall(std::string_view metric, std::int64_t step, double value)
{
    if (metric == "train/loss")
        m_parts->trainingLoss.add(step, value);
    else if (metric == "validation/loss")
        m_parts->validationLoss.add(step, value);
}

void Watcher::recallFinding(std::string_view topic, std::int64_t step)
{
    if (const std::optional<Topic> known = topicNamed(topic))
        m_parts->told.emplace(*known, step);
}

void Watcher::beforeStep()
{
    if (m_parts->isDue(m_parts->trainer.stepsDone() + 1))
        m_parts->trainer.profileNextStep();
}

Watcher::Report Watcher::afterStep(const Step& step)
{
    Parts& parts = *m_parts;
    Report report;
    if (!parts.isOn)
        return report;
    const std::int64_t done = parts.trainer.stepsDone();
    parts.trainingLoss.add(done, step.loss);
    parts.chance.add(step.batch);
    ++parts.times.steps;
    parts.times.seconds += step.seconds;
    parts.times.secondsWaited += step.secondsWaited;
    parts.times.stages = step.loader.secondsByStage();
    parts.raise(parts.input.read(parts.times), report.diagnoses);
    if (!parts.isDue(done))
        return report;

    report.snapshot = parts.snap(step.batch);
    parts.judgeLayers(*report.snapshot, report.diagnoses);
    if (parts.chance.isSettled())
        parts.raise(stuckAtChance(parts.trainingLoss, done, parts.chance.value(), parts.experiment.training),
                    report.diagnoses);
    constexpr double clearlyBelow = 0.9;
    if (!parts.wants(Topic::StuckAtChance))
        parts.withdraw(Topic::StuckAtChance, parts.trainingLoss.at(done) < clearlyBelow * parts.chance.value(),
                       "the loss has fallen", report.diagnoses);
    return report;
}

std::vector<Diagnosis> Watcher::afterValidation(const std::map<std::string, double>& values)
{
    Parts& parts = *m_parts;
    const std::int64_t step = parts.trainer.stepsDone();
    const auto loss = values.find("validation/loss");
    const auto accuracy = values.find("validation/accuracy");
    if (loss != values.end())
        parts.validationLoss.add(step, loss->second);
    if (!parts.isOn)
        return {};

    std::vector<Diagnosis> raised;
    parts.reconsider(accuracy == values.end() ? std::nullopt : std::optional(accuracy->second), raised);
    const double chance = parts.chance.value();
    const bool lags = parts.suspectsGap(loss == values.end() ? std::nullopt : std::optional(loss->second), step);
    const bool guesses = parts.oneAnswerAccuracy && parts.wants(Topic::SingleClass) &&
                         (accuracy == values.end() || accuracy->second <= *parts.oneAnswerAccuracy + 0.01);
    const std::optional<Diagnosis> overfitting =
        parts.wants(Topic::Overfitting)
            ? parts.validationLoss.overfitting(parts.trainingLoss, chance, parts.length.stepsPerEpoch)
            : std::nullopt;
    // A small data set overfits long before the model has settled, so only the other two wait for that.
    const bool hasSettled = step >= settlingSteps;
    const bool mayExamine = hasSettled && (parts.modelExaminations.allows(step) || step == parts.length.steps);
    if (!overfitting && !(mayExamine && (lags || guesses)))
        return raised;
    parts.modelExaminations.spend(step);

    // Statistics that do not fit would look like either of the others, unless the scores did not use them.
    const bool scoresMayLag = parts.recalibration.isPossible() && !parts.recalibration.isOn();
    const auto gap = lags || scoresMayLag ? parts.checks.batchNormGap(chance, parts.poll) : std::nullopt;
    if (hasSettled)
        parts.raise(gap, raised);
    if (gap && scoresMayLag)
        return raised;
    parts.raise(overfitting, raised);
    if (guesses && hasSettled)
        parts.raise(parts.singleClass(), raised);
    return raised;
}

Diagnosis Watcher::explain(const Breakdown& breakdown)
{
    Parts& parts = *m_parts;
    Diagnosis diagnosis;
    parts.recalibration.apply(
        [&] { diagnosis = explainDivergence(breakdown, parts.trainer, parts.experiment, parts.dataset); });
    return diagnosis;
}

} // namespace strata
