#pragma once

#include "cpu/threads/Flag.h"
#include "cpu/threads/Headcount.h"
#include "cpu/threads/LoadMeter.h"

#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace strata::cpu {

/// A thread that leads, and its helpers. The leader does any share that its helper has not begun, so it never waits for
/// a thread that the system has yet to give a core.
class Team {
public:
    /// The one that the calling thread leads. At first it has no helpers.
    static Team& own();

    Team();
    ~Team();

    /// What work is cut up for. It never depends on the load, and is 1 within a job.
    int size() const;
    void resize(int size);

    /// How many threads are worth using just now. Only who does the work may depend on it.
    int available();

    /// Calls `work(share)` for each, and throws what any threw. No share may wait for another.
    void run(int shares, const std::function<void(int)>& work);

private:
    struct Helper;

    void hire(int threads);
    void serve(Helper& helper, int share);
    /// How long to spin for a thread on `core`. One that shares the caller's gets on only once the caller sleeps.
    std::chrono::steady_clock::duration spinFor(int core) const;
    std::vector<pid_t> threadIds() const;

    std::chrono::steady_clock::duration m_spin;
    Headcount m_headcount{1};
    std::optional<LoadMeter> m_meter;
    /// Last, so that they end before what they use.
    std::vector<std::unique_ptr<Helper>> m_helpers;
};

} // namespace strata::cpu
