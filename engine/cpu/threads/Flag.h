#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <climits>

namespace strata::cpu {

/// A value that threads wait on, first by spinning and then asleep. std::atomic::wait() has no say in how long it
/// spins, and yields before it sleeps, which on a busy core gives away a whole time slice.
template <typename Value>
class Flag {
public:
    using Clock = std::chrono::steady_clock;

    Value get() const { return m_value.load(std::memory_order_acquire); }

    void set(Value value)
    {
        m_value = value;
        if (m_sleepers > 0)
            syscall(SYS_futex, &m_value, FUTEX_WAKE_PRIVATE, INT_MAX);
    }

    /// Wakes nobody. False if the value was another.
    bool replace(Value expected, Value value)
    {
        return get() == expected && m_value.compare_exchange_strong(expected, value);
    }

    void waitWhile(Value value, Clock::duration spin)
    {
        if (get() != value)
            return;
        for (const Clock::time_point start = Clock::now(); Clock::now() - start < spin;) {
            for (int look = 0; look < looksPerClockReading; ++look) {
                if (get() != value)
                    return;
#ifdef __x86_64__
                __builtin_ia32_pause();
#endif
            }
        }
        ++m_sleepers;
        while (m_value == value)
            syscall(SYS_futex, &m_value, FUTEX_WAIT_PRIVATE, static_cast<int>(value), nullptr);
        --m_sleepers;
    }

private:
    static_assert(sizeof(Value) == 4, "A futex has 32 bits.");
    static constexpr int looksPerClockReading = 64;

    std::atomic<Value> m_value{};
    std::atomic<int> m_sleepers = 0;
};

} // namespace strata::cpu
