#include "data/transforms/Cache.h"

#include <mutex>

namespace strata::data {

std::optional<LoadedSample> Cache::find(std::uint64_t key) const
{
    const std::shared_lock lock(m_mutex);
    const auto found = m_entries.find(key);
    if (found == m_entries.end())
        return std::nullopt;
    const auto& [kept, pixels] = found->second;
    LoadedSample sample = kept;
    if (!pixels.empty())
        sample.input.values.assign(pixels.begin(), pixels.end());
    return sample;
}

void Cache::offer(std::uint64_t key, const LoadedSample& sample)
{
    const Grid& grid = sample.input;
    const std::size_t targetBytes = sample.target ? sample.target->values.size() * sizeof(float) : 0;
    const bool isBytes = holdsBytes(grid);
    const auto bytes =
        static_cast<std::int64_t>(grid.values.size() * (isBytes ? 1 : sizeof(float)) + targetBytes + 2 * sizeof(Entry));
    const std::unique_lock lock(m_mutex);
    if (m_used + bytes > m_room || m_entries.contains(key))
        return;
    m_used += bytes;
    Entry& entry = m_entries[key];
    entry.sample.target = sample.target;
    entry.sample.geometry = sample.geometry;
    entry.sample.input.extent = grid.extent;
    entry.sample.input.white = grid.white;
    if (isBytes)
        entry.pixels.assign(grid.values.begin(), grid.values.end());
    else
        entry.sample.input.values = grid.values;
}

void Cache::clear()
{
    const std::unique_lock lock(m_mutex);
    m_entries.clear();
    m_used = 0;
}

} // namespace strata::data
