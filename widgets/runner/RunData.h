#pragma once

#include "runs/loop/Run.h"

#include <memory>

namespace strata {

struct RunLog;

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
    /// Of the latest validation, if this window has trained it. Otherwise null.
    std::shared_ptr<const PredictedMasks> masks;

    RunLength length() const { return {.stepsPerEpoch = record.stepsPerEpoch, .steps = record.plannedSteps}; }
    /// In this window or in another program, once its folder exists.
    bool isTraining() const { return record.state == RunState::Running && record.started != 0; }
    /// `progress`, or else as much of it as the record and the curves tell.
    RunProgress standing() const;
    /// Null where there is none.
    const MetricPoint* latest(std::string_view metric) const;
    const MetricPoint* atOrAfter(std::string_view metric, std::int64_t step) const;

    void add(RunLog history);
};

} // namespace strata
