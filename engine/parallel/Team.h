#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace strata {

/// One member's end of the lines between threads or processes, in the host's memory.
/// Every member makes the same calls in the same order, and gets the same bits.
class Team {
public:
    virtual ~Team() = default;

    /// From 0, which leads.
    virtual int rank() const = 0;
    virtual int size() const = 0;

    /// From the leader to the others. This and gather() may wait for hours without using a core.
    virtual void broadcast(std::span<std::byte> bytes) = 0;
    /// What each member gave, by rank.
    virtual std::vector<std::string> gather(const std::string& own) = 0;

    /// In place.
    virtual void sum(std::span<float> values) = 0;
    /// The same, but it goes on in the background until finishSums().
    virtual void beginSum(std::span<float> values) = 0;
    /// Call often while sums are under way: MPI moves data only within its calls.
    virtual void advanceSums() {}
    virtual void finishSums() = 0;

    /// For a member that cannot go on, so that the others do not wait for it. Threads get `reason` as a
    /// std::runtime_error, and processes are ended. Afterwards no sum touches this member's values.
    virtual void abandon(const std::string& reason) = 0;
    virtual bool isAbandoned() const = 0;
};

/// The processes that mpirun started.
class ProcessTeam : public Team {
public:
    /// Among the processes on this machine.
    virtual int localRank() const = 0;
    /// How many of them may run on this one's cores, itself included.
    virtual int sharersOfCores() const = 0;
};

/// What the module "mpi" exports, under the name "joinStrataProcesses". The caller owns the result.
using ProcessTeamFactory = ProcessTeam*();

} // namespace strata
