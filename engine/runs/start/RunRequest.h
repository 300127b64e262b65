#pragma once

#include "experiment/Experiment.h"
#include "runs/start/Pruning.h"

#include <filesystem>
#include <optional>

namespace strata {

/// The stored run that a run goes on from. See runs/start/Continuation.h.
struct Origin {
    enum class Way { Resume, Fork };

    Way way = Way::Resume;
    std::filesystem::path run;
    /// "best", "last" or a step.
    std::string checkpoint = "last";
    /// Multiplies the learning rate from there on.
    double rateFactor = 1;
    /// Resets the moving averages of every batch norm to a thorough measurement before going on.
    bool recalibrate = false;
};

struct RunRequest {
    Experiment experiment;
    /// Must be absent or empty, unless the run is resumed. See newRunPath().
    std::filesystem::path folder;
    /// One, or several with commas. See ReplicaLayout.
    std::string device = "cpu";
    /// For each replica. 0 takes every core.
    int threads = 0;
    /// At the first that it misses, the run stops and says why.
    PruningThresholds pruningThresholds;
    std::optional<Origin> origin;
    /// On a full disk, rest until there is room again, rather than fail.
    bool waitsForSpace = false;
};

} // namespace strata
