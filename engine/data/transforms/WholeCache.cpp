#include "data/transforms/WholeCache.h"

#include "core/Error.h"

namespace strata::data {

std::shared_ptr<const WholeSample> WholeCache::find(std::uint32_t row) const
{
    const std::lock_guard lock(m_mutex);
    const auto found = m_samples.find(row);
    return found == m_samples.end() ? nullptr : found->second;
}

std::shared_ptr<const WholeSample> WholeCache::offer(std::uint32_t row, WholeSample sample)
{
    const auto offered = std::make_shared<WholeSample>(std::move(sample));
    const std::int64_t bytes = offered->bytes();
    std::unique_lock lock(m_mutex);
    if (m_samples.contains(row))
        return offered;
    if (bytes <= m_left.memory) {
        m_left.memory -= bytes;
        return m_samples[row] = offered;
    }
    if (bytes > m_left.disk || m_left.samplesOnDisk == 0)
        return offered;
    m_left.disk -= bytes;
    --m_left.samplesOnDisk;
    lock.unlock();
    try {
        offered->spill();
    } catch (const InputError&) {
        lock.lock();
        m_left.disk = 0; // The sample is sound, and can be read again.
        return offered;
    }
    lock.lock();
    return m_samples[row] = offered;
}

void WholeCache::clear()
{
    const std::lock_guard lock(m_mutex);
    m_samples.clear();
    m_left = m_room;
}

} // namespace strata::data
