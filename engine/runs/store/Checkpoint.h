#pragma once

#include "core/LentTensors.h"
#include "runs/store/RunRecord.h"

#include <filesystem>

namespace strata {

/// Where a run stands. With the trainer's state, this is all that going on from here takes: the place in the data
/// and every random number follow from the step.
struct RunPosition {
    std::int64_t step = 0;
    double seconds = 0;
    /// Epochs whose loss the schedule has seen. One short if the run was stopped while it validated.
    std::int64_t epochsClosed = 0;
    /// The training loss summed over the samples since then, and their number.
    double lossSum = 0;
    std::int64_t lossSamples = 0;
    /// The mean training loss of the last epoch that was closed.
    std::optional<double> closedLoss;
    /// Regular validations since the best one.
    std::int64_t validationsWaited = 0;

    double epochLoss() const { return lossSum / static_cast<double>(lossSamples); }

    bool operator==(const RunPosition&) const = default;
};

/// All of a checkpoint but its tensors.
struct Checkpoint {
    std::filesystem::path file;
    RunPosition position;
    /// No values if the run did not validate at this step.
    Scores scores;
};

/// The metadata key that marks a safetensors file as a checkpoint.
constexpr const char* checkpointKey = "strata.checkpoint";

/// Writes into a run's checkpoints folder: atomically, synced and checksummed.
/// `state` is Recalibration::checkpointState().
Checkpoint writeCheckpoint(const std::filesystem::path& folder, const RunPosition& position, const Scores& scores,
                           const LentTensors& state);

/// Reads the header alone. Throws InputError if that is damaged.
Checkpoint readCheckpoint(const std::filesystem::path& file);

/// The checkpoints' files in a folder, by step. Throws ReadError if the folder is there but cannot be listed.
std::map<std::int64_t, std::filesystem::path> checkpointFiles(const std::filesystem::path& folder);

} // namespace strata
