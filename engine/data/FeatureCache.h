#pragma once

#include "core/Shape.h"

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>

namespace strata {

/// What a model's frozen front makes of one sample.
using Features = std::shared_ptr<const std::vector<float>>;

/// The features of a run's samples, so that a loader need not even read a sample that has been through the front.
class FeatureCache {
public:
    using Extract = std::function<Features(std::span<const float> input)>;

    /// A row of the Dataset, and which of its augmentations. View 0 is the sample as it is.
    struct Key {
        std::uint32_t row = 0;
        int view = 0;

        auto operator<=>(const Key&) const = default;
    };

    /// Unless it `keeps`, it extracts the features anew each time.
    FeatureCache(Shape shape, Extract extract, bool keeps)
        : m_shape(std::move(shape)), m_extract(std::move(extract)), m_keeps(keeps)
    {
    }

    const Shape& shape() const { return m_shape; }

    /// Returns null if they are not known yet. Any thread may ask.
    Features find(Key key) const
    {
        const std::lock_guard lock(m_mutex);
        const auto found = m_known.find(key);
        return found == m_known.end() ? nullptr : found->second;
    }

    /// Only the thread that owns the front may call it.
    Features obtain(Key key, std::span<const float> input)
    {
        if (Features known = find(key))
            return known;
        Features features = m_extract(input);
        const std::lock_guard lock(m_mutex);
        if (m_keeps)
            m_known.emplace(key, features);
        return features;
    }

private:
    Shape m_shape;
    Extract m_extract;
    bool m_keeps;
    mutable std::mutex m_mutex;
    std::map<Key, Features> m_known;
};

} // namespace strata
