#pragma once

#include "runs/loop/Run.h"

#include <chrono>
#include <functional>

namespace strata {

/// A run's side of pause and stop. It keeps the clock, which stands still in a pause, and publishes the progress.
class Pacer {
public:
    Pacer(RunObserver& observer, const RunControl& control) : m_observer(observer), m_control(control) {}

    /// Call it wherever the run can wait or unwind. Blocks while paused, and throws StopRequested once stopped.
    void poll();
    bool stopped() const { return m_control.stopped(); }
    /// Rests until `attempt` succeeds or throws. It is tried every second or so, and at once when the run is stopped.
    void waitForSpace(const std::function<bool()>& attempt);

    void setClock(double seconds);
    double seconds() const { return std::chrono::duration<double>(Clock::now() - m_origin).count(); }

    /// Change it, then publish().
    RunProgress& progress() { return m_progress; }
    void publish();
    void enter(RunPhase phase);

private:
    using Clock = std::chrono::steady_clock;

    class Rest;

    RunObserver& m_observer;
    const RunControl& m_control;
    RunProgress m_progress;
    Clock::time_point m_origin = Clock::now();
};

} // namespace strata
