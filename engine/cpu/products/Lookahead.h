#pragma once

#include "cpu/Threads.h"

#include <algorithm>
#include <array>
#include <utility>

namespace strata::cpu {

/// Memory that the calling thread will read next. Its products fetch a little of that after each patch, so that the
/// thread does not wait for memory and multiply by turns.
class Lookahead {
public:
    static Lookahead& own()
    {
        thread_local Lookahead lookahead;
        return lookahead;
    }

    /// Forgets what has not been fetched.
    static void restart() { own().m_next = own().m_count = 0; }

    /// What does not fit is left to the processor.
    void add(const void* begin, const void* end)
    {
        if (m_count < std::ssize(m_runs))
            m_runs[m_count++] = {static_cast<const char*>(begin), static_cast<const char*>(end)};
    }

    /// It stops at the end of a run, which keeps it short.
    void fetch(Index lines)
    {
        constexpr Index cacheLine = 64;
        if (m_next == m_count)
            return;
        Run& run = m_runs[m_next];
        const char* end = run.begin + std::min(lines * cacheLine, run.end - run.begin);
        for (const char* line = std::exchange(run.begin, end); line < end; line += cacheLine)
            __builtin_prefetch(line, 0, 2);
        m_next += end == run.end ? 1 : 0;
    }

private:
    struct Run {
        const char* begin;
        const char* end;
    };

    std::array<Run, 512> m_runs{};
    Index m_count = 0;
    Index m_next = 0;
};

} // namespace strata::cpu
