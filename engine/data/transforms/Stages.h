#pragma once

#include <chrono>
#include <map>
#include <string>
#include <string_view>

namespace strata {

/// Time by stage of making batches: one of the three below, or the type of an augmentation step.
using StageSeconds = std::map<std::string, double, std::less<>>;

/// Reading and decoding a sample, or taking it from the cache.
constexpr std::string_view readingStage = "reading";
/// Bringing it to the size of the input.
constexpr std::string_view fittingStage = "fitting";
/// Scaling its values and copying them into the batch.
constexpr std::string_view scalingStage = "scaling";

/// A stopwatch for one thread.
class StageClock {
public:
    explicit StageClock(StageSeconds& seconds) : m_seconds(seconds) {}

    /// Adds the time since the last lap to a stage, if there is a clock.
    friend void lap(StageClock* clock, std::string_view stage)
    {
        if (clock == nullptr)
            return;
        const auto now = std::chrono::steady_clock::now();
        clock->m_seconds[std::string(stage)] += std::chrono::duration<double>(now - clock->m_last).count();
        clock->m_last = now;
    }

private:
    StageSeconds& m_seconds;
    std::chrono::steady_clock::time_point m_last = std::chrono::steady_clock::now();
};

} // namespace strata
