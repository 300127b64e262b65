#pragma once

#include "runs/start/RunRequest.h"
#include "runs/store/RunFolder.h"

/// Requests that go on from a stored run, on the device and threads that it had. They read no tensors, so they are
/// quick. Each throws InputError for a run that cannot be read.
namespace strata {

/// Goes on in the run's own folder, from its last sound checkpoint or else from the start. To extend a finished run,
/// raise the limit in the request's experiment. train() refuses changes to the tensors, the batch size or the seed.
RunRequest resumeRequest(const RunFolder& run, const std::vector<std::string>& overrides = {});

/// Whether the run has steps left under `experiment`, and has not ended early for a reason that still holds.
bool hasStepsLeft(const RunFolder& run, const Experiment& experiment);

/// A new run in `folder` that starts as a copy of `run` at a checkpoint: "best", "last" or a step. Any setting in the
/// request's experiment may be changed. Set its rateFactor to go on at a lower rate, as after a divergence.
RunRequest forkRequest(const RunFolder& run, const std::string& checkpoint, const std::filesystem::path& folder,
                       const std::vector<std::string>& overrides = {});

} // namespace strata
