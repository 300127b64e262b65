#include "gpu/Attention.h"

#include <algorithm>

namespace strata::gpu {
namespace {

/// The backward pass has two arrays of scores, and a convolution's patches need room too.
constexpr std::int64_t mostScores = mostScratchFloats / 4;

enum Projection { Queries, Keys, Values, Projections };

} // namespace

/// Some queries of one head, in some samples, with all their keys.
struct Attender::Turn {
    SelfAttention shape;
    int head = 0;
    std::int64_t firstSample = 0;
    int samples = 0;
    int firstQuery = 0;
    int queries = 0;

    /// The head's columns of an array that is [samples, steps, parts, heads, headSize], from one step on.
    Matrices columnsOf(View array, int step, int part = 0, int parts = 1) const
    {
        const std::int64_t rowStride = std::int64_t{parts} * shape.channels();
        const std::int64_t first =
            (firstSample * shape.steps + step) * rowStride + part * shape.channels() + head * shape.headSize;
        return {array.slice(first, array.size - first), rowStride, shape.steps * rowStride};
    }

    Matrices queriesOf(View projected) const { return columnsOf(projected, firstQuery, Queries, Projections); }
    Matrices keysOf(View projected) const { return columnsOf(projected, 0, Keys, Projections); }
    Matrices valuesOf(View projected) const { return columnsOf(projected, 0, Values, Projections); }
    Matrices outputsOf(View y) const { return columnsOf(y, firstQuery); }
    Matrices asScores(View scores) const { return {scores, shape.steps, std::int64_t{queries} * shape.steps}; }
    std::int64_t rows() const { return std::int64_t{samples} * queries; }

    MatrixProduct pairing() const { return {queries, shape.steps, shape.headSize, false, true}; }
    MatrixProduct sumOverKeys() const { return {queries, shape.headSize, shape.steps}; }
    MatrixProduct sumOverQueries() const { return {shape.steps, shape.headSize, queries, true, false, firstQuery > 0}; }
};

std::vector<Attender::Turn> Attender::turnsOf(const SelfAttention& shape, View y)
{
    const std::int64_t steps = shape.steps;
    const std::int64_t samples = y.size / steps / shape.channels();
    const std::int64_t queriesEach = std::clamp<std::int64_t>(mostScores / steps, 1, steps);
    const std::int64_t samplesEach = std::max<std::int64_t>(mostScores / steps / queriesEach, 1);
    std::vector<Turn> turns;
    for (int head = 0; head < shape.heads; ++head) {
        for (std::int64_t sample = 0; sample < samples; sample += samplesEach) {
            for (std::int64_t query = 0; query < steps; query += queriesEach)
                turns.push_back({shape, head, sample, static_cast<int>(std::min(samplesEach, samples - sample)),
                                 static_cast<int>(query), static_cast<int>(std::min(queriesEach, steps - query))});
        }
    }
    return turns;
}

View Attender::weigh(const Turn& turn, View projected)
{
    const SelfAttention& shape = turn.shape;
    const View weights = m_weights.take(turn.rows() * shape.steps);
    m_driver->multiply(turn.pairing(), turn.samples, turn.queriesOf(projected), turn.keysOf(projected),
                       turn.asScores(weights));
    m_kernels->forEach("scaleAndMask", weights.size, shape.steps, turn.firstQuery, turn.queries, shape.causal,
                       shape.factor(), weights);
    m_kernels->inTeams("softmax", turn.rows(), shape.steps, shape.steps, weights, weights);
    return weights;
}

void Attender::forward(const SelfAttention& shape, View projected, View y)
{
    for (const Turn& turn : turnsOf(shape, y))
        m_driver->multiply(turn.sumOverKeys(), turn.samples, turn.asScores(weigh(turn, projected)),
                           turn.valuesOf(projected), turn.outputsOf(y));
}

void Attender::backward(const SelfAttention& shape, View projected, View dy, View dProjected)
{
    for (const Turn& turn : turnsOf(shape, dy)) {
        const auto multiply = [&](const MatrixProduct& product, Matrices left, Matrices right, Matrices result) {
            m_driver->multiply(product, turn.samples, left, right, result);
        };
        const View weights = weigh(turn, projected);
        const View dScores = m_dScores.take(weights.size);
        multiply(turn.sumOverQueries(), turn.asScores(weights), turn.outputsOf(dy), turn.valuesOf(dProjected));
        multiply(turn.pairing(), turn.outputsOf(dy), turn.valuesOf(projected), turn.asScores(dScores));
        m_kernels->inTeams("softmaxGradient", turn.rows(), shape.steps, shape.steps, weights, dScores, dScores);
        m_kernels->forEach("scaleAndMask", dScores.size, shape.steps, turn.firstQuery, turn.queries, false,
                           shape.factor(), dScores);
        multiply(turn.sumOverKeys(), turn.asScores(dScores), turn.keysOf(projected), turn.queriesOf(dProjected));
        multiply(turn.sumOverQueries(), turn.asScores(dScores), turn.queriesOf(projected), turn.keysOf(dProjected));
    }
}

} // namespace strata::gpu
