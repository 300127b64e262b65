#pragma once

#include "runs/loop/Run.h"

namespace strata {

struct RunData;

/// How a stored run is to go on: in its own folder, or as a fork.
struct Continuation {
    Origin origin;
    /// In place of the run's own.
    std::optional<Experiment> experiment;
};

/// What a divergence's restart multiplies the learning rate by.
constexpr double restartFactor = 0.1;

Continuation resumption(const RunData& run);
/// A fork from the last sound checkpoint, at a lower rate.
Continuation restartLower(const RunData& run);
/// A fork that measures the last checkpoint's batch-norm statistics afresh, validates, and trains no further.
Continuation recalibration(const RunData& run);

/// The steps of the run's checkpoints, rising. None if they cannot be listed, which going on from the run then tells.
std::vector<std::int64_t> savedSteps(const RunData& run);

/// The setting that ends a run first: "epochs" or "steps".
std::string decidingLimit(const Training& training, std::int64_t trainingSamples);
/// With `key`, which is one of those two, as its only limit.
Experiment withLimit(Experiment experiment, const std::string& key, std::int64_t value);

/// A fork goes into a new folder in `runsFolder`. Throws InputError.
RunRequest requestFor(const Continuation& continuation, const std::filesystem::path& runsFolder);

} // namespace strata
