#include "cpu/products/PackedWeights.h"

namespace strata::cpu {

void PackedWeights::hold(View weights)
{
    m_held = {at(weights), static_cast<std::size_t>(weights.size)};
    m_kept.clear();
    m_keptSize = 0;
}

bool PackedWeights::keeps(const Key& key, Index size) const
{
    constexpr Index mostKept = 1 << 27; // 512 MiB
    const bool isHeld =
        !std::less()(key.weights, m_held.data()) && std::less()(key.weights, m_held.data() + m_held.size());
    return isHeld && (m_keptSize + size <= mostKept || m_kept.contains(key));
}

const float* PackedWeights::find(const Key& key, Index size, const std::function<void(float*)>& pack, int slot)
{
    if (const auto found = m_kept.find(key); found != m_kept.end())
        return found->second->values();
    if (keeps(key, size)) {
        auto packed = std::make_unique<HostBuffer>(size);
        pack(packed->values());
        m_keptSize += size;
        return m_kept.emplace(key, std::move(packed)).first->second->values();
    }
    std::unique_ptr<HostBuffer>& buffer = m_passing.at(slot);
    if (!buffer || buffer->view().size < size) {
        buffer.reset();
        buffer = std::make_unique<HostBuffer>(size);
    }
    pack(buffer->values());
    return buffer->values();
}

} // namespace strata::cpu
