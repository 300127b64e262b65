#pragma once

#include "runs/store/RunFolder.h"

namespace strata {

/// What can be had of a stored run, to go on from.
struct Recovery {
    struct Damage {
        std::filesystem::path file;
        /// A sentence that names the file.
        std::string cause;
    };

    /// None for a run that ended before its first checkpoint.
    std::optional<Checkpoint> checkpoint;
    /// Its tensors, as Recalibration::checkpointState() gave them.
    Tensors state;
    /// The newer checkpoints that had to be passed over.
    std::vector<Damage> damaged;
};

/// The newest sound checkpoint up to `latestStep`. Throws InputError if the run has had checkpoints and none is left.
/// One that cannot be read is not passed over: that is a ReadError.
Recovery recoverNewest(const RunFolder& run, std::int64_t latestStep = INT64_MAX);

/// `which` is "best", "last" or a step. Throws InputError if just that one cannot be read.
Recovery recoverExactly(const RunFolder& run, const std::string& which);

/// The step of a diverged run's newest checkpoint from before its loss blew up. Weights can be finite and yet ruined.
std::optional<std::int64_t> lastGoodStep(const RunFolder& run);

/// The best validation that a checkpoint before `step` holds.
Scores bestBefore(const RunFolder& run, std::int64_t step);

} // namespace strata
