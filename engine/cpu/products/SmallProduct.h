#pragma once

#include "cpu/Vectors.h"

#include <algorithm>

namespace strata::cpu {

/// What a word of a product's factors holds. A pair of bf16 numbers takes two steps along the depth at once.
enum class Factors : bool { Fp32, Bf16Pairs };

constexpr Index wordsFor(Index values, Factors factors)
{
    return factors == Factors::Fp32 ? values : ceilDivide<Index>(values, 2);
}

/// So many columns of a product are summed in registers together.
constexpr Index panelWidth = vectorWidth == 16 ? 64 : 2 * vectorWidth;

/// The last panel is narrower, but still has whole vectors.
constexpr Index widthOfPanel(Index firstColumn, Index columns)
{
    return std::min(panelWidth, inWholeVectors(columns - firstColumn));
}

/// A product of matrices that are in the cache already, on the calling thread. All multiplying ends up here.
struct SmallProduct {
    /// As rightRowStep: the right matrix lies in panels, each whole before the next.
    static constexpr Index inPanels = 0;

    Index rows = 0;
    /// Both the right matrix and the result must have room for whole vectors.
    Index columns = 0;
    /// In words.
    Index depth = 0;

    /// Steps in memory. With two of its own, the left matrix can be read transposed.
    Index leftRowStep = 0;
    Index leftDepthStep = 1;
    /// If there are these, they take the place of both steps. So a convolution's windows need not be copied out.
    const int* leftRowOffsets = nullptr;
    const int* leftDepthOffsets = nullptr;
    Index rightRowStep = inPanels;
    Index resultRowStep = 0;

    Factors factors = Factors::Fp32;
    bool accumulate = false;

    void operator()(const float* left, const float* right, float* result) const;
    /// The same, even on a processor with matrix units.
    void onVectors(const float* left, const float* right, float* result) const;
};

} // namespace strata::cpu
