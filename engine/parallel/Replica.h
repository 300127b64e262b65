#pragma once

#include "parallel/Team.h"
#include "training/Trainer.h"

#include <set>

namespace strata {

/// What the leader tells the others before each step, as plain bytes.
struct StepOrder {
    enum class Kind : std::int64_t { Quit, Step, CopyStateAndStep };

    Kind kind = Kind::Quit;
    std::int64_t stepsDone = 0;
    double learningRate = 0;

    /// Sends the leader's, and overwrites the others' with it.
    void broadcast(Team& team) { team.broadcast(std::as_writable_bytes(std::span(this, 1))); }
};

/// Each member says whether it is ready. Returns the first problem that any has, or nothing.
std::string callTheRoll(Team& team, const std::string& ownProblem);

/// One member's part in training together, which is the same for the leader and the others.
class Replica {
public:
    /// Links the devices, after a roll call without problems.
    Replica(Team& team, const std::string& device, Trainer& trainer);

    /// `batch` is this member's shard, and `warnings` are for the leader to tell. If it throws, it has abandoned
    /// the team.
    StepResult step(const StepOrder& order, const Batch& batch, const std::vector<std::string>& warnings);
    /// The leader's: those of all members since the last call. None comes twice.
    std::vector<std::string> takeWarnings();

private:
    void copyState(std::int64_t stepsDone);
    /// Only the members know how many of their samples could be read.
    Share agreeOnShares(int samples, const std::vector<std::string>& warnings);

    Team* m_team;
    std::string m_device;
    Trainer* m_trainer;
    std::unique_ptr<Collective> m_collective;
    std::set<std::string> m_heard;
    std::vector<std::string> m_warnings;
};

/// "Replica 2 of 4 (cuda:1 on node7): " and the cause.
std::string blame(const Team& team, const std::string& device, std::string_view cause);

} // namespace strata
