#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tasks/Baseline.h"

namespace strata {

/// The version of the run folder that this Strata writes. It reads every version up to it.
constexpr int runFormat = 2;

enum class RunState { Running, Finished, Stopped, Diverged, Failed };

/// As run.json has it: "finished".
std::string_view stateName(RunState state);

/// Metrics as they stood at one step, by their names in metrics.csv: "validation/accuracy".
struct Scores {
    std::int64_t step = 0;
    std::map<std::string, double> values;

    std::optional<double> find(const std::string& metric) const;
    /// The validated metric that ranks checkpoints, by Metric::priority. Empty if none has a direction.
    std::string decidingMetric() const;
    /// By the deciding metric, then by the loss. Scores without a finite validation beat nothing.
    bool beats(const Scores& other) const;

    bool operator==(const Scores&) const = default;
};

/// From the step after `step` on, the schedule's rate is multiplied by `factor`.
struct RateChange {
    std::int64_t step = 0;
    double factor = 1;

    bool operator==(const RateChange&) const = default;
};

/// What run.json holds: all that a list of runs shows.
struct RunRecord {
    /// The version of the folder as it was read. What is written has runFormat.
    int format = runFormat;
    RunState state = RunState::Running;
    /// Why it failed or diverged.
    std::string failure;
    /// The experiment's name. It may be empty.
    std::string name;
    /// Seconds since 1970.
    std::int64_t started = 0;
    /// Of the Strata that began it.
    std::string version;

    /// What --device takes, and what that was.
    std::string device;
    std::string deviceDescription;
    /// Of each replica.
    int threads = 0;
    /// Over all devices and processes.
    int replicas = 1;
    /// Backend::kernels(). Empty if it was not recorded.
    std::string kernels;

    std::string dataFingerprint;
    bool syntheticData = false;
    std::int64_t trainingSamples = 0;

    /// All values of the model, and those that are trained.
    std::int64_t parameters = 0;
    std::int64_t trainable = 0;

    std::int64_t stepsPerEpoch = 1;
    std::int64_t plannedSteps = 0;
    /// Steps done, and running time without pauses. While it runs, these are as of its last checkpoint.
    std::int64_t steps = 0;
    double seconds = 0;

    /// By step. A resumed run makes those after its checkpoint again.
    std::vector<RateChange> rateChanges;
    /// Of a fork: the run that it came from, and the step there.
    std::string parent;
    std::int64_t parentStep = 0;

    /// Of the best validation. No values where nothing has validated.
    Scores best;
    /// The steps that were the best when the run was resumed with other data. Later scores do not compare with
    /// theirs, so their checkpoints are kept.
    std::vector<std::int64_t> formerBests;
    /// The latest value of every metric.
    Scores last;
    /// Of the validation split. It is empty until something has validated, and in the runs of format 1.
    Baseline baseline;

    /// Returns the metric in which the best validation is no better than the baseline, or an empty name.
    std::string shortfall() const;

    bool operator==(const RunRecord&) const = default;
};

} // namespace strata
