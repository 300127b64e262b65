#include "cli/TaskProgress.h"

#include "cli/Terminal.h"

#include <fmt/core.h>

namespace strata::cli {

constexpr std::string_view clearLine = "\r\x1B[K";

TaskProgress::~TaskProgress()
{
    if (m_isOnScreen)
        writeError(clearLine);
}

void TaskProgress::operator()(std::string_view task, std::int64_t done, std::int64_t total)
{
    using namespace std::chrono_literals;
    static const bool redraws = terminalColumns().has_value();
    const auto now = std::chrono::steady_clock::now();
    if (now - m_lastShown < (redraws ? 200ms : 10s))
        return;
    m_lastShown = now;
    m_isOnScreen = redraws;
    const std::string line = total > 0 ? fmt::format("{}: {}%", task, 100 * done / total) : fmt::format("{}…", task);
    writeError(redraws ? std::string(clearLine) + line : line + '\n');
}

} // namespace strata::cli
