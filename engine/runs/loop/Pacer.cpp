#include "runs/loop/Pacer.h"

#include <thread>

namespace strata {
namespace {

// Polled, since a signal handler may not notify a condition variable.
constexpr std::chrono::milliseconds nap(15);
constexpr int napsBetweenAttempts = 64;

} // namespace

/// While it lives, the run shows as paused and its clock stands still.
class Pacer::Rest {
public:
    Rest(Pacer& pacer, bool waitsForSpace) : m_pacer(pacer) { show(true, waitsForSpace); }
    ~Rest()
    {
        m_pacer.m_origin += Clock::now() - m_began;
        show(false, false);
    }

private:
    void show(bool paused, bool waitsForSpace)
    {
        m_pacer.m_progress.paused = paused;
        m_pacer.m_progress.waitsForSpace = waitsForSpace;
        m_pacer.publish();
    }

    Pacer& m_pacer;
    Clock::time_point m_began = Clock::now();
};

void Pacer::poll()
{
    if (m_control.paused()) {
        const Rest rest(*this, false);
        while (m_control.paused())
            std::this_thread::sleep_for(nap);
    }
    if (stopped())
        throw StopRequested();
}

void Pacer::waitForSpace(const std::function<bool()>& attempt)
{
    const Rest rest(*this, true);
    do {
        for (int naps = 0; naps < napsBetweenAttempts && !stopped(); ++naps)
            std::this_thread::sleep_for(nap);
    } while (!attempt());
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
