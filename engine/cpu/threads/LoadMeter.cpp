#include "cpu/threads/LoadMeter.h"

#include <ctime>
#include <fstream>
#include <string>
#include <utility>

namespace strata::cpu {
namespace {

constexpr std::chrono::milliseconds meteringPeriod(50);

} // namespace

LoadMeter::LoadMeter(std::span<const pid_t> threads)
{
    read(threads);
}

bool LoadMeter::isDue() const
{
    return std::chrono::steady_clock::now() - m_time >= meteringPeriod;
}

Load LoadMeter::read(std::span<const pid_t> threads)
{
    m_time = std::chrono::steady_clock::now();
    Load totals{.elapsed = std::chrono::duration<double>(m_time.time_since_epoch()).count(),
                .used = static_cast<double>(std::clock()) / CLOCKS_PER_SEC};
    for (const pid_t thread : threads) {
        long long runningNanoseconds = 0;
        long long queuedNanoseconds = 0;
        std::ifstream("/proc/self/task/" + std::to_string(thread) + "/schedstat") >> runningNanoseconds >>
            queuedNanoseconds;
        totals.queued += 1e-9 * static_cast<double>(queuedNanoseconds);
    }
    const Load before = std::exchange(m_totals, totals);
    return {.elapsed = totals.elapsed - before.elapsed,
            .queued = totals.queued - before.queued,
            .used = totals.used - before.used};
}

} // namespace strata::cpu
