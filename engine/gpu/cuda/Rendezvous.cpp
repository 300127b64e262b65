#include "gpu/cuda/Rendezvous.h"

#include <map>

namespace strata::gpu::cuda {

Rendezvous::Rendezvous(const std::string& ticket)
{
    // They are kept for good, so that a late replica learns of one that has already left.
    static std::mutex mutex;
    static std::map<std::string, std::shared_ptr<Shared>> byTicket;
    const std::scoped_lock lookUp(mutex);
    m_shared = byTicket.try_emplace(ticket, std::make_shared<Shared>()).first->second;
    const std::scoped_lock lock(m_shared->mutex);
    ++m_shared->seats;
}

Rendezvous::~Rendezvous()
{
    if (std::uncaught_exceptions() > 0)
        fail();
    const std::scoped_lock lock(m_shared->mutex);
    m_shared->isDeserted = true;
    m_shared->changed.notify_all();
}

bool Rendezvous::meet()
{
    Shared& shared = *m_shared;
    std::unique_lock lock(shared.mutex);
    const std::int64_t meeting = shared.meetings;
    if (!shared.isDeserted && ++shared.waiting == shared.seats) {
        shared.waiting = 0;
        ++shared.meetings;
        shared.changed.notify_all();
    }
    shared.changed.wait(lock, [&] { return shared.meetings > meeting || shared.isDeserted; });
    return shared.meetings > meeting;
}

void Rendezvous::fail()
{
    const std::scoped_lock lock(m_shared->mutex);
    m_shared->hasFailed = m_shared->isDeserted = true;
    m_shared->changed.notify_all();
}

bool Rendezvous::hasFailed() const
{
    const std::scoped_lock lock(m_shared->mutex);
    return m_shared->hasFailed;
}

} // namespace strata::gpu::cuda
