#pragma once

#include "data/transforms/WholeSample.h"

#include <mutex>
#include <unordered_map>

namespace strata::data {

/// Keeps the samples that patches are cut from, so that a scan is decoded once. Those for which the memory has no room
/// go to temporary files, of which a patch reads only its own rows. As with a Cache, nothing is ever evicted.
class WholeCache {
public:
    struct Room {
        std::int64_t memory = 0;
        std::int64_t disk = 0;
        /// Each takes two of the process's open files.
        int samplesOnDisk = 300;
    };

    explicit WholeCache(Room room) : m_room(room), m_left(room) {}

    /// Null if it is not kept.
    std::shared_ptr<const WholeSample> find(std::uint32_t row) const;
    std::shared_ptr<const WholeSample> offer(std::uint32_t row, WholeSample sample);
    void clear();

private:
    mutable std::mutex m_mutex;
    std::unordered_map<std::uint32_t, std::shared_ptr<const WholeSample>> m_samples;
    Room m_room;
    Room m_left;
};

} // namespace strata::data
