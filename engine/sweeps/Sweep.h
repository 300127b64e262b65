#pragma once

#include "core/Progress.h"
#include "experiment/Experiment.h"
#include "sweeps/Axis.h"

#include <map>

namespace strata {

constexpr int maxTrials = 10'000;

/// How one experiment becomes many runs. The default is a single run.
struct SweepDesign {
    std::vector<Axis> axes;
    /// How many combinations to draw, by the experiment's seed. 0 takes the whole grid.
    int draws = 0;
    /// Each combination runs with this many seeds, counting up from the experiment's.
    int seeds = 1;
    /// Each of those runs once for every fold. 0 leaves the data's splits as they are.
    int folds = 0;
    bool stopsPoorTrials = false;
};

/// Values by their dotted keys, in the order of the axes.
using Variant = std::vector<std::pair<std::string, std::string>>;

enum class TrialState { Waiting, Running, Finished, StoppedEarly, Skipped, Diverged, Failed };

/// As the stored sweep has it: "stopped_early".
std::string_view stateName(TrialState state);

/// One run of a sweep, and what became of it.
struct Trial {
    Variant variant;
    /// Each is set where the sweep repeats over it.
    std::optional<std::int64_t> seed;
    std::optional<int> fold;

    TrialState state = TrialState::Waiting;
    /// The name of its run's folder. Empty until it starts.
    std::string run;
    std::string failure;
    /// Of the best checkpoint: "validation/accuracy", and for a fold "test/accuracy". Only finite values.
    std::map<std::string, double> scores;
    /// The best value so far of the deciding metric, after each epoch. Kept only for stopping poor trials.
    std::vector<double> course;
    std::int64_t parameters = 0;
    double seconds = 0;

    bool isOver() const { return state != TrialState::Waiting && state != TrialState::Running; }
    /// The same trial, as it was before it began.
    Trial afresh() const { return {.variant = variant, .seed = seed, .fold = fold}; }

    bool operator==(const Trial&) const = default;
};

struct Sweep {
    /// Names its runs.
    std::string title;
    /// With absolute paths.
    Experiment experiment;
    int folds = 0;
    bool stopsPoorTrials = false;
    /// Those of one variant follow each other.
    std::vector<Trial> trials;

    /// Throws InputError, naming the trial's values, if they make no experiment.
    Experiment experimentOf(const Trial& trial) const;
    /// The same sweep, as it was before it began.
    Sweep afresh() const;

    bool operator==(const Sweep&) const = default;
};

/// Lists the trials, and is quick. Throws InputError if the design is unsound, but does not look into the trials.
Sweep planSweep(const std::string& title, const Experiment& experiment, const SweepDesign& design);

/// Throws InputError for the first trial whose settings, model, data or starting weights would keep it from starting.
void checkSweep(const Sweep& sweep, const Progress& progress = {});

/// "training.batch_size=64, seed 2, fold 0"
std::string describeTrial(const Trial& trial);

} // namespace strata
