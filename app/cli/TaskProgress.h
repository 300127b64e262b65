#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

namespace strata::cli {

/// A Progress that shows a long task on standard error: as one line that a terminal redraws and that is gone
/// afterwards, or in a log as a line every ten seconds.
class TaskProgress {
public:
    TaskProgress() = default;
    TaskProgress(const TaskProgress&) = default;
    TaskProgress& operator=(const TaskProgress&) = delete;
    ~TaskProgress();

    void operator()(std::string_view task, std::int64_t done, std::int64_t total);

private:
    std::chrono::steady_clock::time_point m_lastShown = std::chrono::steady_clock::now();
    bool m_isOnScreen = false;
};

} // namespace strata::cli
