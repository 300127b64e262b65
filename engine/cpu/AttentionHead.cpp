#include "cpu/AttentionHead.h"

#include "cpu/products/SmallProduct.h"

#include <bit>
#include <cmath>
#include <numbers>
#include <utility>

namespace strata::cpu {
namespace {

using HeadRows = AttentionHead::HeadRows;

enum Projection { Query, Key, Value, Projections };

/// For values up to 0, to within 3e-7 of the result. It is exactly 0 from −88 down, and keeps a NaN, as Eigen's does
/// not.
[[gnu::always_inline]] inline Vector exponential(Vector x)
{
    // Adding this rounds to a whole number, and leaves it in the lowest bits with the bias of an exponent.
    constexpr float rounder = 0x1.8p23F + 127;
    const Vector lowest = Vector{} - 88;
    x = lowest > x ? lowest : x;
    const Vector doublings = x * std::numbers::log2e_v<float> + rounder;
    const Vector rest = x - (doublings - rounder) * std::numbers::ln2_v<float>;
    Vector series = rest * (1.0F / 720) + 1.0F / 120;
    for (const float coefficient : {1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F})
        series = series * rest + coefficient;
    return series * std::bit_cast<Vector>(std::bit_cast<Words>(doublings) << 23);
}

/// A head's columns of an array that is [samples, steps, parts, heads, headSize].
HeadRows columnsOf(const SelfAttention& shape, Index head, Values array, Index part = 0, Index parts = 1)
{
    const Index step = parts * shape.channels();
    return {array.from(head / shape.heads * shape.steps * step + part * shape.channels() +
                       head % shape.heads * shape.headSize),
            step};
}

[[gnu::always_inline]] inline void scaleRow(const float* from, Index size, float factor, Values to)
{
    forEachVector(size, [=](Index at, auto lanes) { to.store(factor * load(from + at, lanes), at, lanes); });
}

void copyRows(HeadRows from, Index count, Index size, HeadRows to)
{
    for (Index row = 0; row < count; ++row)
        copyValues(from[row], size, to[row]);
}

float dot(Values left, Values right, Index size)
{
    Vector sum{};
    forEachVector(size, [&](Index at, auto lanes) { sum += left.load(at, lanes) * right.load(at, lanes); });
    return sumOfLanes(sum);
}

} // namespace

AttentionHead::AttentionHead(const SelfAttention& shape, Index head, Values projected, Values y, float* softmaxes)
    : m_shape(shape),
      m_head(head),
      m_queries(columnsOf(shape, head, projected, Query, Projections)),
      m_y(columnsOf(shape, head, y)),
      m_largest(softmaxes + 2 * head * shape.steps),
      m_inverseSums(m_largest + shape.steps)
{
    const Index step = spaced(shape.headSize);
    const Index size =
        (2 * Index{shape.steps} + 3 * tileQueries) * step + 2 * (shape.headSize + tileKeys) * tileQueries;
    float* next = scratch<AttentionHead, float>(size).data();
    const auto take = [&](Index count) { return std::exchange(next, next + count); };
    for (Rows* rows : {&m_keys, &m_values})
        *rows = {take(shape.steps * step), step};
    for (Rows* rows : {&m_byQuery, &m_tileQueries, &m_tileDy})
        *rows = {take(tileQueries * step), step};
    m_transposedQueries = take(shape.headSize * tileQueries);
    m_transposedDy = take(shape.headSize * tileQueries);
    m_scores = take(tileKeys * tileQueries);
    m_dScores = take(tileKeys * tileQueries);
    copyRows(columnsOf(shape, head, projected, Key, Projections), shape.steps, shape.headSize, m_keys);
    copyRows(columnsOf(shape, head, projected, Value, Projections), shape.steps, shape.headSize, m_values);
}

Index AttentionHead::sumsSize(const SelfAttention& shape)
{
    return 2 * spaced(shape.headSize) * shape.steps;
}

void AttentionHead::storeSums(const SelfAttention& shape, Index head, float* sums, Values dProjected)
{
    const Rows rows{sums, spaced(shape.headSize)};
    copyRows(rows, shape.steps, shape.headSize, columnsOf(shape, head, dProjected, Key, Projections));
    copyRows(rows.from(shape.steps), shape.steps, shape.headSize,
             columnsOf(shape, head, dProjected, Value, Projections));
}

/// The tiles are nearly equal, since a narrow one at the end would be multiplied slowly.
AttentionHead::Tile AttentionHead::tileAt(Index index) const
{
    const Index vectors = ceilDivide<Index>(m_shape.steps, vectorWidth);
    const auto startOf = [&](Index tile) { return vectors * tile / tilesOf(m_shape) * vectorWidth; };
    const Index first = startOf(index);
    const Index lanes = startOf(index + 1) - first;
    return withKeysFrom({.firstQuery = first, .queries = std::min(lanes, m_shape.steps - first), .lanes = lanes}, 0);
}

AttentionHead::Tile AttentionHead::withKeysFrom(Tile tile, Index firstKey) const
{
    const Index end = m_shape.causal ? tile.firstQuery + tile.queries : m_shape.steps;
    tile.firstKey = firstKey;
    tile.keys = std::min(tileKeys, end - firstKey);
    return tile;
}

void AttentionHead::transpose(const Tile& tile, Rows rows, float factor, float* to) const
{
    cpu::transpose(rows, tile.queries, m_shape.headSize, {to, tile.lanes});
    scaleRow(to, m_shape.headSize * tile.lanes, factor, to);
}

void AttentionHead::pair(const Tile& tile, Rows byKey, const float* transposed, float* result) const
{
    const SmallProduct product{.rows = tile.keys,
                               .columns = tile.lanes,
                               .depth = m_shape.headSize,
                               .leftRowStep = byKey.step,
                               .rightRowStep = tile.lanes,
                               .resultRowStep = tile.lanes};
    product(byKey[tile.firstKey], transposed, result);
}

void AttentionHead::score(const Tile& tile) const
{
    pair(tile, m_keys, m_transposedQueries, m_scores);
    if (!m_shape.causal)
        return;
    for (Index key = std::max<Index>(tile.firstQuery - tile.firstKey, 0); key < tile.keys; ++key)
        std::fill_n(m_scores + key * tile.lanes, tile.firstKey + key - tile.firstQuery, -INFINITY);
}

void AttentionHead::sumOverKeys(const Tile& tile, const float* weights, Rows byKey) const
{
    const SmallProduct product{.rows = tile.queries,
                               .columns = m_shape.headSize,
                               .depth = tile.keys,
                               .leftRowStep = 1,
                               .leftDepthStep = tile.lanes,
                               .rightRowStep = byKey.step,
                               .resultRowStep = m_byQuery.step,
                               .accumulate = tile.firstKey > 0};
    product(weights, byKey[tile.firstKey], m_byQuery.values);
}

void AttentionHead::sumOverQueries(const Tile& tile, const float* weights, Rows byQuery, Rows byKey) const
{
    const SmallProduct product{.rows = tile.keys,
                               .columns = m_shape.headSize,
                               .depth = tile.queries,
                               .leftRowStep = tile.lanes,
                               .rightRowStep = byQuery.step,
                               .resultRowStep = byKey.step,
                               .accumulate = true};
    product(weights, byQuery.values, byKey[tile.firstKey]);
}

void AttentionHead::forward(Index index)
{
    const Tile first = tileAt(index);
    copyRows(m_queries.from(first.firstQuery), first.queries, m_shape.headSize, m_tileQueries);
    transpose(first, m_tileQueries, m_shape.factor(), m_transposedQueries);
    PerQuery largest, sums{}, corrections{};
    largest.fill(-INFINITY);
    for (Tile tile = first; tile.keys > 0; tile = withKeysFrom(tile, tile.firstKey + tileKeys)) {
        score(tile);
        for (Index lane = 0; lane < tile.lanes; lane += vectorWidth) {
            const Rows scores{m_scores + lane, tile.lanes};
            const Vector before = load(&largest[lane]);
            Vector most = before;
            for (Index key = 0; key < tile.keys; ++key) {
                const Vector value = load(scores[key]);
                most = value > most ? value : most;
            }
            Vector sum{};
            for (Index key = 0; key < tile.keys; ++key) {
                const Vector weight = exponential(load(scores[key]) - most);
                store(weight, scores[key]);
                sum += weight;
            }
            const Vector correction = exponential(before - most);
            store(most, &largest[lane]);
            store(correction, &corrections[lane]);
            store(correction * load(&sums[lane]) + sum, &sums[lane]);
        }
        for (Index query = 0; tile.firstKey > 0 && query < tile.queries; ++query)
            scaleRow(m_byQuery[query], m_shape.headSize, corrections[query], m_byQuery[query]);
        sumOverKeys(tile, m_scores, m_values);
    }
    for (Index query = 0; query < first.queries; ++query) {
        const Index step = first.firstQuery + query;
        m_largest[step] = largest[query];
        m_inverseSums[step] = 1 / sums[query];
        scaleRow(m_byQuery[query], m_shape.headSize, m_inverseSums[step], m_y[step]);
    }
}

void AttentionHead::backward(Index index, Values dy, Values dProjected, float* sums)
{
    const Tile first = tileAt(index);
    const Index size = m_shape.headSize;
    const float factor = m_shape.factor();
    copyRows(m_queries.from(first.firstQuery), first.queries, size, m_tileQueries);
    copyRows(columnsOf(m_shape, m_head, dy).from(first.firstQuery), first.queries, size, m_tileDy);
    transpose(first, m_tileQueries, factor, m_transposedQueries);
    transpose(first, m_tileDy, factor, m_transposedDy);
    // The mean of the weights' gradients, under the weights, is that of the output times the output.
    PerQuery largest{}, inverseSums{}, means{};
    for (Index query = 0; query < first.queries; ++query) {
        const Index step = first.firstQuery + query;
        largest[query] = m_largest[step];
        inverseSums[query] = m_inverseSums[step];
        means[query] = factor * dot(m_tileDy[query], m_y[step], size);
    }

    const Rows dKeys{sums, m_keys.step};
    for (Tile tile = first; tile.keys > 0; tile = withKeysFrom(tile, tile.firstKey + tileKeys)) {
        score(tile);
        pair(tile, m_values, m_transposedDy, m_dScores);
        for (Index lane = 0; lane < tile.lanes; lane += vectorWidth) {
            const Rows scores{m_scores + lane, tile.lanes}, dScores{m_dScores + lane, tile.lanes};
            const Vector most = load(&largest[lane]);
            const Vector inverseSum = load(&inverseSums[lane]);
            const Vector mean = load(&means[lane]);
            for (Index key = 0; key < tile.keys; ++key) {
                const Vector weight = exponential(load(scores[key]) - most) * inverseSum;
                store(weight, scores[key]);
                store(weight * (load(dScores[key]) - mean), dScores[key]);
            }
        }
        sumOverQueries(tile, m_scores, m_tileDy, dKeys.from(m_shape.steps));
        sumOverQueries(tile, m_dScores, m_tileQueries, dKeys);
        sumOverKeys(tile, m_dScores, m_keys);
    }
    copyRows(m_byQuery, first.queries, size,
             columnsOf(m_shape, m_head, dProjected, Query, Projections).from(first.firstQuery));
}

} // namespace strata::cpu
