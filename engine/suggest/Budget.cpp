#include "suggest/Budget.h"

#include "graph/Plan.h"

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

/// The disk is not measured, since the run's folder is not known yet. These are a laptop's.
constexpr double secondsToSync = 0.02;
constexpr double bytesPerSecond = 400e6;
/// Recalibration, snapshots and the log add about so much to the steps.
constexpr double upkeep = 1.06;

std::int64_t drawsOf(const Experiment& experiment, const DataFacts& facts)
{
    const Settings& settings = experiment.data.settings;
    return facts.trained * (settings.has("patches") ? settings.integer("patches") : 1);
}

/// The seconds that a run takes, in the parts that its length multiplies.
struct Costs {
    double once = 0;
    double view = 0;
    double epoch = 0;
    double validation = 0;

    double total(const Length& length) const
    {
        return once + std::min<double>(length.views, length.epochs) * view + length.epochs * epoch +
               std::ceil(length.epochs) * validation;
    }
};

Costs costsOf(const Candidate& candidate, const DataFacts& facts, const Pace& pace)
{
    const Totals totals = analyse(candidate.experiment.model).totals;
    const auto bytes = static_cast<double>(sizeof(float) * (totals.parameters() + 2 * totals.trainable));
    const double saving = secondsToSync + bytes / bytesPerSecond;
    const auto draws = static_cast<double>(drawsOf(candidate.experiment, facts));
    const auto validated = static_cast<double>(facts.validated);
    const double firstReading =
        std::max(pace.firstLoading - pace.loading, 0.0) * static_cast<double>(facts.trained + facts.validated);
    const bool isCached = pace.front > 0;
    return {.once = firstReading + 4 * saving + (isCached ? validated * (pace.front + pace.loading) : 0),
            .view = isCached ? draws * (pace.front + pace.loading) : 0,
            .epoch = draws * (upkeep * pace.training + (isCached ? 0 : pace.loading)),
            .validation = saving + validated * (candidate.windows * pace.scoring + (isCached ? 0 : pace.loading))};
}

} // namespace

Length lengthWithin(double seconds, const Candidate& candidate, const DataFacts& facts, const Pace& pace)
{
    const Costs costs = costsOf(candidate, facts, pace);
    Length length{.epochs = std::ceil(candidate.enoughEpochs), .views = pace.front > 0 ? candidate.enoughViews : 1};
    while (costs.total(length) > seconds && (length.epochs > 1 || length.views > 1)) {
        // What is needed goes last, and until then whichever costs more.
        const bool sparesViews = length.views > candidate.neededViews;
        const bool sparesEpochs = length.epochs - 1 >= candidate.neededEpochs;
        const bool viewsCostMore = length.views * costs.view > length.epochs * (costs.epoch + costs.validation);
        if (length.views > 1 && (length.epochs == 1 || (sparesViews == sparesEpochs ? viewsCostMore : sparesViews)))
            --length.views;
        else
            --length.epochs;
    }
    if (costs.total(length) > seconds) {
        constexpr double fewestSteps = 10;
        const double left = std::max(seconds - costs.once - costs.validation, seconds / 2);
        const double least = fewestSteps * candidate.experiment.training.batchSize() /
                             static_cast<double>(drawsOf(candidate.experiment, facts));
        length.epochs = std::min(std::max(left / (costs.view + costs.epoch), least), 1.0);
    }
    length.seconds = costs.total(length);
    return length;
}

bool suffices(const Length& length, const Candidate& candidate)
{
    return length.epochs >= candidate.neededEpochs && length.views >= candidate.neededViews;
}

Experiment withLength(const Candidate& candidate, const DataFacts& facts, const Length& length)
{
    Experiment experiment = candidate.experiment;
    Training& training = experiment.training;
    const std::int64_t stepsPerEpoch = runLength(training, drawsOf(experiment, facts)).stepsPerEpoch;
    const auto steps = std::max<std::int64_t>(std::llround(length.epochs * static_cast<double>(stepsPerEpoch)), 1);
    training.settings.set("epochs", length.epochs < 1 ? Value() : Value(static_cast<std::int64_t>(length.epochs)));
    training.settings.set("steps", length.epochs < 1 ? Value(steps) : Value());
    training.learningRate.set("warmup", std::min<std::int64_t>(steps / 20, 200));
    // The best epochs are saved in any case, and writing every other one could take as long as training it.
    constexpr std::int64_t checkpoints = 8;
    const auto epochsApart = static_cast<std::int64_t>(length.epochs) / checkpoints;
    const bool isBrief = length.seconds < 60 * checkpoints;
    training.settings.set("checkpoint_every",
                          epochsApart > 1 && isBrief ? Value(epochsApart * stepsPerEpoch) : Value());
    if (experiment.data.settings.has("views"))
        experiment.data.settings.set("views", length.views);
    if (experiment.data.views() == 1) {
        experiment.data.augment.clear();
        experiment.data.settings.set("views", {});
    }
    return experiment;
}

} // namespace strata
