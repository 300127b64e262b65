#pragma once

#include "data/Loader.h"
#include "parallel/Replica.h"
#include "parallel/ReplicaLayout.h"

#include <thread>

namespace strata {

/// Makes one Trainer the leader of a layout's replicas, which follow it on threads or in MPI's other processes.
/// They only take steps, so validation, checkpoints and all else are done with the leader as if it were alone.
/// With one replica, it is.
class Replicas {
public:
    /// `leader` is on the layout's first device, and from now on steps only through this. The experiment's paths are
    /// absolute. Throws InputError if another replica cannot start.
    Replicas(const ReplicaLayout& layout, const Experiment& experiment, const Dataset& dataset, Trainer& leader);
    ~Replicas();

    /// For the leader's shard of the batches that follow its steps so far.
    Loader loader() const;
    /// As Trainer::step(), with the next batch of loader(). Several replicas call `poll` only before they begin.
    /// The others copy the leader's state first, unless it is where their last step left it.
    StepResult step(const Batch& batch, const std::function<void()>& poll = {});
    /// What the other replicas' loaders have left out since the last call.
    std::vector<std::string> takeWarnings();

private:
    void startThreads(const ReplicaLayout& layout, const Experiment& experiment);

    Dataset m_dataset;
    Training m_training;
    Trainer* m_leader;
    /// Before the leader's end of their team, whose going ends them.
    std::vector<std::jthread> m_threads;
    std::unique_ptr<Team> m_threadTeam;
    /// Null with one replica.
    Team* m_team = nullptr;
    std::optional<Replica> m_replica;
    std::int64_t m_nextStep = -1;
};

} // namespace strata
