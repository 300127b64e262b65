#include "data/transforms/Cache.h"

#include <mutex>

namespace strata::data {

std::optional<Grid> Cache::find(std::uint64_t key) const
{
    const std::shared_lock lock(m_mutex);
    const auto found = m_entries.find(key);
    if (found == m_entries.end())
        return std::nullopt;
    const auto& [kept, pixels] = found->second;
    Grid grid = kept;
    if (!pixels.empty())
        grid.values.assign(pixels.begin(), pixels.end());
    return grid;
}

void Cache::offer(std::uint64_t key, const Grid& grid)
{
    const bool isBytes = holdsBytes(grid);
    const auto bytes =
        static_cast<std::int64_t>(grid.values.size() * (isBytes ? 1 : sizeof(float)) + 2 * sizeof(Entry));
    const std::unique_lock lock(m_mutex);
    if (m_used + bytes > m_room || m_entries.contains(key))
        return;
    m_used += bytes;
    Entry& entry = m_entries[key];
    entry.grid.extent = grid.extent;
    entry.grid.white = grid.white;
    if (isBytes)
        entry.pixels.assign(grid.values.begin(), grid.values.end());
    else
        entry.grid.values = grid.values;
}

void Cache::clear()
{
    const std::unique_lock lock(m_mutex);
    m_entries.clear();
    m_used = 0;
}

} // namespace strata::data
