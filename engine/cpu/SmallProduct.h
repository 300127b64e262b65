#pragma once

#include <cstdint>

namespace strata::cpu {

/// A product of matrices that are in the cache already, on the calling thread. A library would first copy them into
/// a layout of its own, which at this size costs as much as multiplying.
struct SmallProduct {
    std::int64_t rows = 0;
    /// A multiple of channelMultiple.
    std::int64_t columns = 0;
    std::int64_t depth = 0;

    /// Steps in memory. With two of its own, the left matrix can be read transposed.
    std::int64_t leftRowStep = 0;
    std::int64_t leftDepthStep = 1;
    std::int64_t rightRowStep = 0;
    std::int64_t resultRowStep = 0;

    bool accumulate = false;

    void operator()(const float* left, const float* right, float* result) const;
};

} // namespace strata::cpu
