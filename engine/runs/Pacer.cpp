#include "runs/Pacer.h"

#include <thread>

namespace strata {

void Pacer::poll()
{
    if (m_control.paused()) {
        const Clock::time_point began = Clock::now();
        m_progress.paused = true;
        publish();
        // Polled, since a signal handler may not notify a condition variable.
        while (m_control.paused())
            std::this_thread::sleep_for(std::chrono::milliseconds(15));
        m_origin += Clock::now() - began;
        m_progress.paused = false;
        publish();
    }
    if (m_control.stopped())
        throw StopRequested();
}

void Pacer::setClock(double seconds)
{
    m_origin = Clock::now() - std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

void Pacer::publish()
{
    m_progress.seconds = seconds();
    m_observer.progressed(m_progress);
}

void Pacer::enter(RunPhase phase)
{
    m_progress.phase = phase;
    publish();
}

} // namespace strata
