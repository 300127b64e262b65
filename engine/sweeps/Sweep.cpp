#include "sweeps/Sweep.h"

#include "core/Error.h"
#include "core/Random.h"
#include "core/Text.h"
#include "data/Dataset.h"
#include "experiment/Overrides.h"
#include "runs/store/Weights.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

namespace strata {
namespace {

constexpr int attemptsPerDraw = 200;

bool isWithin(const std::string& inner, const std::string& outer)
{
    return inner == outer || inner.starts_with(outer + '.');
}

void checkDesign(const SweepDesign& design)
{
    for (auto axis = design.axes.begin(); axis != design.axes.end(); ++axis) {
        for (auto earlier = design.axes.begin(); earlier != axis; ++earlier) {
            if (earlier->key == axis->key)
                throw InputError("{} is varied twice.", axis->key);
            if (isWithin(earlier->key, axis->key))
                throw InputError("{} would overwrite {}. Give it first.", axis->key, earlier->key);
        }
        if (design.seeds > 1 && axis->key == "training.seed")
            throw InputError("training.seed cannot be varied while the sweep repeats over seeds.");
        if (design.folds > 0 && (axis->key == "data.folds.count" || axis->key == "data.folds.index"))
            throw InputError("{} cannot be varied while the sweep runs every fold.", axis->key);
    }
    if (design.draws > 0 && design.axes.empty())
        throw InputError("There is nothing to draw at random. Name a setting to vary.");
    if (design.folds == 1)
        throw InputError("Cross-validation needs more than one fold.");
}

void requireFewEnough(double variants, const SweepDesign& design)
{
    if (variants * design.seeds * std::max(design.folds, 1) > maxTrials)
        throw InputError("That makes more than {}, the most that a sweep takes.", counted(maxTrials, "run"));
}

/// The last axis changes fastest.
std::vector<Variant> gridOf(const SweepDesign& design)
{
    std::vector<Variant> grid(1);
    for (const Axis& axis : design.axes) {
        const std::vector<std::string> values = axis.everyValue();
        requireFewEnough(static_cast<double>(grid.size() * values.size()), design);
        for (const Variant& start : std::exchange(grid, {})) {
            for (const std::string& value : values)
                grid.emplace_back(start).emplace_back(axis.key, value);
        }
    }
    return grid;
}

/// No combination comes twice, and asking for more leaves the first ones as they were.
std::vector<Variant> drawsOf(const SweepDesign& design, std::uint64_t seed)
{
    std::vector<Variant> drawn;
    std::set<Variant> known;
    for (int attempt = 0, misses = 0; std::ssize(drawn) < design.draws; ++attempt) {
        Variant variant;
        for (const Axis& axis : design.axes) {
            Random random(seed, Purpose::Sweep, attempt, stableHash(axis.key));
            variant.emplace_back(axis.key, axis.draw(random));
        }
        if (known.insert(variant).second) {
            drawn.push_back(variant);
            misses = 0;
        } else if (++misses > attemptsPerDraw + 20 * std::ssize(drawn)) {
            throw InputError("The values make only {}, so {} cannot be drawn.",
                             counted(std::ssize(drawn), "combination"), design.draws);
        }
    }
    return drawn;
}

[[noreturn]] void blame(const Trial& trial, const InputError& error)
{
    const std::string values = describeTrial(trial);
    if (values.empty())
        throw error;
    throw InputError("With {}: {}", values, error.what());
}

/// Remembers what it has opened, since most trials share their data and opening it is slow.
class TrialChecker {
public:
    void check(const Experiment& experiment, bool needsValidation, const Progress& progress)
    {
        const Plan plan = analyse(experiment.model);
        requireSound(experiment.training, plan);
        if (const Settings& settings = experiment.training.settings;
            settings.has("init") && m_weights.insert(settings.text("init")).second)
            startingWeightShapes(experiment.resolve(settings.text("init")));

        const TaskType* task = &experiment.training.task(plan);
        if (needsValidation && !m_opened.empty() && m_opened.front().task != task)
            throw InputError("Poor trials cannot be told from good ones while training.loss varies.");
        const Opened opened{experiment.data, experiment.model.input, plan.output, task};
        if (std::ranges::count(m_opened, opened) > 0)
            return;
        if (Dataset(experiment, plan, progress).split(Split::Validation).empty() && needsValidation)
            throw InputError("Poor trials are stopped by their validation, and the data has no validation split.");
        m_opened.push_back(opened);
    }

private:
    struct Opened {
        Data data;
        Shape input;
        Shape output;
        const TaskType* task;

        bool operator==(const Opened&) const = default;
    };

    std::vector<Opened> m_opened;
    std::set<std::string> m_weights;
};

} // namespace

std::string_view stateName(TrialState state)
{
    constexpr std::array names{"waiting", "running", "finished", "stopped_early", "skipped", "diverged", "failed"};
    return names.at(static_cast<std::size_t>(state));
}

Experiment Sweep::experimentOf(const Trial& trial) const
try {
    Json json = parseJson(formatExperiment(experiment), {});
    for (const auto& [key, value] : trial.variant)
        setDotted(json, key, value);
    if (trial.seed)
        setDotted(json, "training.seed", std::to_string(*trial.seed));
    if (trial.fold) {
        setDotted(json, "data.folds.count", std::to_string(folds));
        setDotted(json, "data.folds.index", std::to_string(*trial.fold));
    }
    Experiment varied = parseExperiment(formatJsonLine(json), {});
    varied.folder = experiment.folder;
    return varied;
} catch (const InputError& error) {
    blame(trial, error);
}

Sweep Sweep::afresh() const
{
    Sweep fresh = *this;
    for (Trial& trial : fresh.trials)
        trial = trial.afresh();
    return fresh;
}

Sweep planSweep(const std::string& title, const Experiment& experiment, const SweepDesign& design)
{
    checkDesign(design);
    requireFewEnough(std::max(design.draws, 1), design);
    Sweep sweep{.title = title,
                .experiment = withAbsolutePaths(experiment),
                .folds = design.folds,
                .stopsPoorTrials = design.stopsPoorTrials};
    sweep.experiment.folder = experiment.resolve(".");

    const std::uint64_t firstSeed = experiment.training.seed();
    for (const Variant& variant : design.draws > 0 ? drawsOf(design, firstSeed) : gridOf(design)) {
        for (int repeat = 0; repeat < design.seeds * std::max(design.folds, 1); ++repeat) {
            Trial& trial = sweep.trials.emplace_back(Trial{.variant = variant});
            if (design.seeds > 1)
                trial.seed = firstSeed + repeat / std::max(design.folds, 1);
            if (design.folds > 0)
                trial.fold = repeat % design.folds;
        }
    }
    return sweep;
}

void checkSweep(const Sweep& sweep, const Progress& progress)
{
    TrialChecker checker;
    std::int64_t done = 0;
    const auto tell = [&](auto...) { report(progress, "Checking the runs", done, std::ssize(sweep.trials)); };
    for (const Trial& trial : sweep.trials) {
        tell();
        const Experiment experiment = sweep.experimentOf(trial);
        try {
            checker.check(experiment, sweep.stopsPoorTrials, tell);
        } catch (const InputError& error) {
            blame(trial, error);
        }
        ++done;
    }
}

std::string describeTrial(const Trial& trial)
{
    std::vector<std::string> parts;
    for (const auto& [key, value] : trial.variant)
        parts.push_back(fmt::format("{}={}", key, value));
    if (trial.seed)
        parts.push_back(fmt::format("seed {}", *trial.seed));
    if (trial.fold)
        parts.push_back(fmt::format("fold {}", *trial.fold));
    return fmt::format("{}", fmt::join(parts, ", "));
}

} // namespace strata
