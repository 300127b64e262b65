#pragma once

#include "cpu/Vectors.h"

namespace strata::cpu {

/// A product of matrices that are in the cache already, on the calling thread. A library would first copy them into
/// a layout of its own, which at this size costs as much as multiplying.
struct SmallProduct {
    /// As rightRowStep: the right matrix lies in panels of panelWidth() columns, each whole before the next.
    static constexpr std::int64_t inPanels = 0;

    std::int64_t rows = 0;
    /// A multiple of channelMultiple.
    std::int64_t columns = 0;
    std::int64_t depth = 0;

    /// Steps in memory. With two of its own, the left matrix can be read transposed.
    std::int64_t leftRowStep = 0;
    std::int64_t leftDepthStep = 1;
    std::int64_t rightRowStep = inPanels;
    std::int64_t resultRowStep = 0;

    /// A row that is added to every row, or null.
    const float* bias = nullptr;

    /// `addend`, if given, is laid out like the result, and may be the result.
    void operator()(const float* left, const float* right, float* result, const float* addend = nullptr) const;

    static std::int64_t panelWidth(std::int64_t columnsLeft)
    {
        const std::int64_t vectors = columnsLeft / widestVector;
        return vectors == 0 ? narrowVector : widestVector * (vectors <= 3 ? vectors : 2);
    }
};

} // namespace strata::cpu
