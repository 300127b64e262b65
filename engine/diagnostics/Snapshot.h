#pragma once

#include "data/transforms/Stages.h"
#include "diagnostics/Histogram.h"

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace strata {

/// The version of a line of inside.jsonl that this Strata writes. It reads every version up to it.
constexpr int snapshotFormat = 1;

/// A trainable tensor: its values after the step, and the gradient that the step followed.
struct TensorSnapshot {
    std::string name;
    Histogram weights;
    Histogram gradients;

    bool operator==(const TensorSnapshot&) const = default;
};

/// A container has only the time of its own work, its merge. A figure that does not apply to it, or is not finite, is
/// absent.
struct LayerSnapshot {
    std::string path;
    /// Over all its trainable tensors.
    std::optional<float> gradientNorm;
    /// The norm of the step's change to those tensors, over their norm after it.
    std::optional<float> updateRatio;
    /// Of a relu or relu6: the share of its channels that gave 0 for the step's whole batch.
    std::optional<float> deadShare;
    float forwardSeconds = 0;
    float backwardSeconds = 0;

    bool operator==(const LayerSnapshot&) const = default;
};

/// The inside of a network at one step: a line of a run's inside.jsonl.
struct Snapshot {
    /// Updates done, as in metrics.csv.
    std::int64_t step = 0;
    /// The training steps since the snapshot before: their time in the network, and waiting for batches.
    double computeSeconds = 0;
    double waitSeconds = 0;
    /// What the loader's threads spent meanwhile, summed over the threads.
    StageSeconds inputSeconds;
    /// Both in the model's order.
    std::vector<LayerSnapshot> layers;
    std::vector<TensorSnapshot> tensors;
    /// The rest of the step whose layers were timed.
    float lossSeconds = 0;
    float updateSeconds = 0;

    bool operator==(const Snapshot&) const = default;
};

/// Steps 1, 20 and 50, then every 100th, and ever more rarely from 2,000 on: 10 each time the steps double, so that
/// 100,000 steps have 78. A run's last step has one too.
bool isSnapshotStep(std::int64_t step);

/// One line, with its line break.
std::string formatSnapshot(const Snapshot& snapshot);
/// Throws InputError, which starts with `source`.
Snapshot parseSnapshot(std::string_view line, const std::string& source);

/// None if there is no such file. A last line that is only half written is left out. Throws InputError, with the
/// line, for any other fault.
std::vector<Snapshot> readSnapshots(const std::filesystem::path& file);

} // namespace strata
