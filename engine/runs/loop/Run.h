#pragma once

#include "runs/loop/MaskPreviews.h"
#include "runs/loop/RunControl.h"
#include "runs/start/RunRequest.h"
#include "runs/store/MetricsFile.h"
#include "runs/store/RunMessage.h"
#include "runs/store/RunRecord.h"
#include "training/TensorStatistics.h"

#include <filesystem>
#include <optional>
#include <vector>

namespace strata {

struct Snapshot;

enum class RunPhase { Preparing, Training, Validating, Saving };

struct RunProgress {
    RunPhase phase = RunPhase::Preparing;
    /// True once the run has really come to rest, in whichever phase.
    bool paused = false;
    /// With `paused`: the disk is full, and the run goes on by itself once it can write.
    bool waitsForSpace = false;
    /// While Preparing, what is being done to the data and how far that is. May be empty.
    std::string task;
    /// Known when Preparing is over.
    RunLength length;
    /// Steps done.
    std::int64_t step = 0;
    /// Running time without pauses.
    double seconds = 0;
    /// Over the last few seconds of training. None before the first step.
    std::optional<double> loss;
    std::optional<double> samplesPerSecond;
    std::optional<double> secondsLeft;
    /// The mean training loss over the samples of epoch() so far.
    std::optional<double> epochLoss;

    /// The epoch that is under way or has just ended, from 1, and how many the run will begin.
    std::int64_t epoch() const { return std::max<std::int64_t>(ceilDivide(step, length.stepsPerEpoch), 1); }
    std::int64_t epochs() const { return std::max<std::int64_t>(ceilDivide(length.steps, length.stepsPerEpoch), 1); }
};

/// Hears a run, on the run's thread and in its time: be quick.
class RunObserver {
public:
    virtual ~RunObserver() = default;

    /// Each time run.json is written. The first call says that the folder now exists, and for a run that goes on
    /// from another, that its files hold the history up to the checkpoint and nothing after it.
    virtual void recorded(const RunRecord&) {}
    /// Every row of metrics.csv.
    virtual void measured(const Scalar&) {}
    virtual void said(const RunMessage&) {}
    /// Every line of inside.jsonl.
    virtual void snapped(const Snapshot&) {}
    /// After every step, and on every change of phase or pause.
    virtual void progressed(const RunProgress&) {}

    /// Statistics cost a pass over the weights. Those who want them get them about twice a second.
    virtual bool wantsStatistics() const { return false; }
    virtual void sawStatistics(const std::vector<TensorStatistics>&) {}
    /// They also get these, after each validation of masks.
    virtual void sawMasks(const PredictedMasks&) {}
};

/// Trains on the calling thread and returns the run's last record, which is Finished, Stopped, Diverged or Failed.
/// First it checks the model, the settings, the data, the starting weights and the memory, and throws InputError
/// with nothing written. Stopped that early, it returns none, also with nothing written.
std::optional<RunRecord> train(const RunRequest& request, RunObserver& observer, const RunControl& control);

} // namespace strata
