#pragma once

#include "cpu/threads/Headcount.h"

#include <sys/types.h>

#include <chrono>
#include <span>

namespace strata::cpu {

/// Reads the scheduler's own accounts of some of this process's threads. A kernel that keeps none shows no load.
class LoadMeter {
public:
    explicit LoadMeter(std::span<const pid_t> threads);

    /// Whether enough time slices have passed since the last reading for the next to mean something.
    bool isDue() const;
    /// Since the last reading, which was of the same threads.
    Load read(std::span<const pid_t> threads);

private:
    std::chrono::steady_clock::time_point m_time;
    Load m_totals;
};

} // namespace strata::cpu
