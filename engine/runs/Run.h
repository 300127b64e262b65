#pragma once

#include "model/Experiment.h"
#include "runs/Hurdles.h"
#include "runs/MetricsFile.h"
#include "runs/RunControl.h"
#include "runs/RunMessage.h"
#include "runs/RunRecord.h"
#include "training/TensorStatistics.h"

#include <filesystem>
#include <optional>
#include <vector>

namespace strata {

struct Snapshot;

/// The stored run that a run goes on from. See runs/Continuation.h.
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
    /// One, or several with commas. See Lineup.
    std::string device = "cpu";
    /// For each replica. 0 takes every core.
    int threads = 0;
    /// At the first that it misses, the run stops and says why.
    Hurdles hurdles;
    std::optional<Origin> origin;
    /// On a full disk, rest until there is room again, rather than fail.
    bool waitsForSpace = false;
};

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
    virtual void inspected(const std::vector<TensorStatistics>&) {}
};

/// Trains on the calling thread and returns the run's last record, which is Finished, Stopped, Diverged or Failed.
/// First it checks the model, the settings, the data, the starting weights and the memory, and throws InputError
/// with nothing written. Stopped that early, it returns none, also with nothing written.
std::optional<RunRecord> train(const RunRequest& request, RunObserver& observer, const RunControl& control);

} // namespace strata
