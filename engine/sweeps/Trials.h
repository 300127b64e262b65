#pragma once

#include "runs/loop/Run.h"
#include "sweeps/Sweep.h"

/// The steps of running a sweep, which the window and the command line both take. Runs lie directly in `parent`.
namespace strata {

/// What a trial must reach to go on: from a quarter of the way through, the median of the trials of its fold that got
/// as far, once there are three. Empty unless the sweep stops poor trials.
PruningThresholds pruningThresholdsFor(const Sweep& sweep, const Trial& trial);

/// Marks a trial as running, names its run, and returns what to train. An interrupted one resumes its run.
/// Throws InputError, and then nothing has changed.
RunRequest beginTrial(Sweep& sweep, std::size_t trial, const std::filesystem::path& parent, const std::string& device,
                      int threads);

/// A trial that was running, as its run has ended. For a fold, this scores the best checkpoint on the test fold.
/// A run that was interrupted, or never began, leaves its trial waiting. Never throws: a fault fails the trial.
Trial concludeTrial(const Sweep& sweep, std::size_t trial, const std::filesystem::path& parent);

/// A trial whose run was refused before anything was written.
Trial refusedTrial(const Trial& trial, const std::string& reason);

} // namespace strata
