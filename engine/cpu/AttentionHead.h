#pragma once

#include "compute/Operations.h"
#include "cpu/Parallel.h"
#include "cpu/Values.h"
#include "cpu/products/Transpose.h"

namespace strata::cpu {

/// One head of one sample, on the calling thread, a tile of queries by a tile of keys at a time. As in FlashAttention,
/// the softmax is corrected as the keys go by, and the backward pass makes each tile's scores again.
///
/// A tile of scores is [keys, queries]. So a query is one lane of a vector, and its maximum and sum stay in that lane.
class AttentionHead {
public:
    /// `head` counts through those of all samples, and the arrays are the whole ones of Backend::attend(). A thread has
    /// room for one AttentionHead at a time.
    AttentionHead(const SelfAttention& shape, Index head, Values projected, Values y, float* softmaxes);

    static Index tilesOf(const SelfAttention& shape) { return ceilDivide<Index>(shape.steps, tileQueries); }
    /// The floats in which the gradients of a head's keys and values are summed.
    static Index sumsSize(const SelfAttention& shape);
    static void storeSums(const SelfAttention& shape, Index head, float* sums, Values dProjected);

    /// Both work on the tile of queries with that index.
    void forward(Index index);
    /// Writes the gradient of the tile's queries, and adds to `sums`.
    void backward(Index index, Values dy, Values dProjected, float* sums);

    /// Some columns of a matrix in fp32 or bf16.
    struct HeadRows {
        HeadRows(Values first, Index rowStep) : values(first), step(rowStep) {}
        HeadRows(Rows rows) : values(rows.values), step(rows.step) {}

        Values operator[](Index row) const { return values.from(row * step); }
        HeadRows from(Index row) const { return {(*this)[row], step}; }

        Values values;
        Index step;
    };

private:
    /// Both are whole patches of a SmallProduct, and a tile of scores takes under half of a first-level cache.
    static constexpr Index tileQueries = 48;
    static constexpr Index tileKeys = 72;
    using PerQuery = std::array<float, tileQueries>;

    struct Tile {
        Index firstQuery = 0;
        Index queries = 0;
        /// The queries, rounded up to whole vectors.
        Index lanes = 0;
        Index firstKey = 0;
        Index keys = 0;
    };

    /// Its keys are the first.
    Tile tileAt(Index index) const;
    Tile withKeysFrom(Tile tile, Index firstKey) const;

    /// Makes [headSize, lanes] of the tile's rows, times the factor.
    void transpose(const Tile& tile, Rows rows, float factor, float* to) const;
    /// Multiplies the tile's rows of the keys or values by what transpose() made.
    void pair(const Tile& tile, Rows byKey, const float* transposed, float* result) const;
    void score(const Tile& tile) const;
    /// For each query, adds the rows of its keys, weighted by the tile, to m_byQuery. The first keys replace it.
    void sumOverKeys(const Tile& tile, const float* weights, Rows byKey) const;
    /// For each key, adds the rows of the queries, weighted by the tile, to `byKey`.
    void sumOverQueries(const Tile& tile, const float* weights, Rows byQuery, Rows byKey) const;

    SelfAttention m_shape;
    Index m_head;
    HeadRows m_queries;
    HeadRows m_y;
    float* m_largest;
    float* m_inverseSums;

    // These are in the thread's scratch, with their rows padded to whole vectors.
    Rows m_keys, m_values, m_byQuery, m_tileQueries, m_tileDy;
    float* m_transposedQueries;
    float* m_transposedDy;
    float* m_scores;
    float* m_dScores;
};

} // namespace strata::cpu
