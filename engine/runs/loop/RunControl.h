#pragma once

#include <atomic>

namespace strata {

/// Unwinds a run that was told to stop. It is no std::exception, so that no handler takes it for a failure.
struct StopRequested {};

/// Pauses and stops a run. Any thread may call pause(), goOn() and stop(), and so may a signal handler.
class RunControl {
public:
    void pause() { m_paused = true; }
    void goOn() { m_paused = false; }
    /// Also ends a pause.
    void stop() { m_stopped = true; }

    bool paused() const { return m_paused && !m_stopped; }
    bool stopped() const { return m_stopped; }

private:
    std::atomic<bool> m_paused = false;
    std::atomic<bool> m_stopped = false;
};

} // namespace strata
