#pragma once

#include "runs/RunFollower.h"

#include <memory>

namespace strata {

struct JobEnd {
    /// Never Running.
    RunState state = RunState::Finished;
    /// Why it failed or diverged.
    std::string failure;
    /// False if it was refused or stopped while preparing: then a new run has no folder, and an old one is as it was.
    bool written = true;
};

/// What has happened since the last drain().
struct JobUpdate {
    /// Of a run that goes on from another: all up to its checkpoint. It comes once, ahead of what follows here.
    RunLog history;
    /// Every one, in order.
    std::vector<Scalar> scalars;
    std::vector<RunMessage> messages;
    std::vector<std::shared_ptr<const Snapshot>> snapshots;

    /// The latest of each, if there is a new one. The first record says that the run folder now exists.
    std::optional<RunRecord> record;
    std::optional<RunProgress> progress;
    std::optional<std::vector<TensorStatistics>> statistics;
    std::optional<PredictedMasks> masks;

    /// Comes once, and nothing comes after it.
    std::optional<JobEnd> end;
};

/// One run on a thread of its own, which owns all backend objects. No call but the destructor waits for that thread.
class Job {
public:
    /// Starts at once, and never throws for bad input: that ends the job as Failed.
    explicit Job(RunRequest request);
    /// Stops the run and waits until it is saved. Instant once drain() has given the end.
    ~Job();

    /// These take effect between layers, and while data is read or validated.
    void pause();
    void goOn();
    void stop();

    JobUpdate drain();

private:
    class Worker;
    std::unique_ptr<Worker> m_worker;
};

} // namespace strata
