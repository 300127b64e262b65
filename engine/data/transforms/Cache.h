#pragma once

#include "data/transforms/Grid.h"

#include <optional>
#include <shared_mutex>
#include <unordered_map>

namespace strata::data {

/// Decoded and fitted samples, for any number of threads. When it is full it takes no more: under a shuffle, every
/// sample is as likely to come next as any other, so evicting gains nothing.
class Cache {
public:
    explicit Cache(std::int64_t bytes) : m_room(bytes) {}

    std::optional<Grid> find(std::uint64_t key) const;
    void offer(std::uint64_t key, const Grid& grid);
    void clear();

private:
    struct Entry {
        /// Without its values, if they are in `pixels`.
        Grid grid;
        std::vector<std::uint8_t> pixels;
    };

    mutable std::shared_mutex m_mutex;
    std::unordered_map<std::uint64_t, Entry> m_entries;
    std::int64_t m_room;
    std::int64_t m_used = 0;
};

} // namespace strata::data
