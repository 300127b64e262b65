#pragma once

#include "cpu/products/PackedWeights.h"
#include "cpu/products/Writer.h"

namespace strata::cpu {

/// So many multiplications take about as long as one value of an element-wise operation.
constexpr Index multiplicationsPerValue = 20;

/// The right side of a product, as [depth, columns] or transposed.
struct RightFactor {
    Reader reader;
    bool transposed = false;
    Index depth = 0;
    Index columns = 0;
    Factors factors = Factors::Fp32;

    Index packedSize() const { return wordsFor(depth, factors) * inWholeVectors(columns); }
    PackedWeights::Key key() const;
    /// Lays out one panel's columns over part of the depth, which begins at an even step.
    void packPanel(Range steps, Index firstColumn, float* to) const;
    /// Lays all of it out for SmallProduct::inPanels, on all threads.
    void pack(float* to) const;
    /// The same, once only if these are weights that are held constant.
    const float* packed(PackedWeights& store, int slot = 0) const;
};

/// A matrix product of any size, on all threads. It ignores MatrixProduct::accumulate, which is the writer's job.
struct Gemm {
    MatrixProduct sizes;
    Reader left;
    Reader right;
    Writer result;
    Factors factors = Factors::Fp32;
    /// If it is given, the sum of each row of a transposed left side is added to it. That is a bias's gradient.
    float* leftSums = nullptr;

    /// Without a store, it stays on memory of the calling thread's own.
    void run(PackedWeights* store) const;
};

} // namespace strata::cpu
