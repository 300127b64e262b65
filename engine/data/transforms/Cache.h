#pragma once

#include "data/transforms/LoadedSample.h"

#include <optional>
#include <shared_mutex>
#include <unordered_map>

namespace strata::data {

/// Decoded and fitted samples, for any number of threads. When it is full it takes no more: under a shuffle, every
/// sample is as likely to come next as any other, so evicting gains nothing.
class Cache {
public:
    explicit Cache(std::int64_t bytes) : m_room(bytes) {}

    std::optional<LoadedSample> find(std::uint64_t key) const;
    void offer(std::uint64_t key, const LoadedSample& sample);
    void clear();

private:
    struct Entry {
        /// Its input has no values if they are in `pixels`.
        LoadedSample sample;
        std::vector<std::uint8_t> pixels;
    };

    mutable std::shared_mutex m_mutex;
    std::unordered_map<std::uint64_t, Entry> m_entries;
    std::int64_t m_room;
    std::int64_t m_used = 0;
};

} // namespace strata::data
