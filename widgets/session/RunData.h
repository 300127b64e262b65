#pragma once

#include "runs/Run.h"

#include <memory>

namespace strata {

/// All that the window knows of one run, live or stored. Curves, messages and snapshots only ever grow.
struct RunData {
    std::filesystem::path folder;
    Experiment experiment;
    RunRecord record;
    Curves curves;
    std::vector<RunMessage> messages;
    std::vector<std::shared_ptr<const Snapshot>> snapshots;
    /// Only while this window trains it.
    std::optional<RunProgress> progress;

    RunLength length() const { return {.stepsPerEpoch = record.stepsPerEpoch, .steps = record.plannedSteps}; }
};

} // namespace strata
