#include "compute/conformance/Reference.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace strata {
namespace {

/// One step of one head, as the query. Its places are those of the head's first channel.
struct AttendingStep {
    AttendingStep(const SelfAttention& of, const std::vector<double>& projected, std::int64_t index)
        : shape(of),
          row(index / of.heads),
          column(index % of.heads * of.headSize),
          weights(of.causal ? row % of.steps + 1 : of.steps)
    {
        for (int step = 0; step < std::ssize(weights); ++step) {
            const double* first = &projected[query()];
            weights[step] =
                std::inner_product(first, first + of.headSize, &projected[key(step)], 0.0) / std::sqrt(of.headSize);
        }
        const double largest = std::ranges::max(weights);
        for (double& weight : weights)
            weight = std::exp(weight - largest);
        const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
        for (double& weight : weights)
            weight /= sum;
    }

    std::int64_t output() const { return row * shape.channels() + column; }
    std::int64_t query() const { return 3 * row * shape.channels() + column; }
    std::int64_t key(int step) const { return (3 * (row - row % shape.steps + step) + 1) * shape.channels() + column; }
    std::int64_t value(int step) const { return key(step) + shape.channels(); }

    SelfAttention shape;
    std::int64_t row;
    std::int64_t column;
    /// There is one for each step that it may see.
    std::vector<double> weights;
};

} // namespace

void ReferenceBackend::attend(SelfAttention shape, View projected, View y, View /*softmaxes*/)
{
    const Values in = read(projected);
    Values out(y.size);
    for (Index index = 0; index < y.size / shape.headSize; ++index) {
        const AttendingStep at(shape, in, index);
        for (int step = 0; step < std::ssize(at.weights); ++step) {
            for (int c = 0; c < shape.headSize; ++c)
                out[at.output() + c] += at.weights[step] * in[at.value(step) + c];
        }
    }
    write(out, y);
}

void ReferenceBackend::attentionGradient(SelfAttention shape, View projected, View /*y*/, View /*softmaxes*/, View dy,
                                         View dProjected)
{
    const Values in = read(projected), arriving = read(dy);
    Values sums(dProjected.size);
    for (Index index = 0; index < dy.size / shape.headSize; ++index) {
        const AttendingStep at(shape, in, index);
        const double* dOutput = &arriving[at.output()];
        Values dWeights(at.weights.size());
        for (int step = 0; step < std::ssize(dWeights); ++step)
            dWeights[step] = std::inner_product(dOutput, dOutput + shape.headSize, &in[at.value(step)], 0.0);
        const double mean = std::inner_product(dWeights.begin(), dWeights.end(), at.weights.begin(), 0.0);
        for (int step = 0; step < std::ssize(dWeights); ++step) {
            const double dProduct = at.weights[step] * (dWeights[step] - mean) / std::sqrt(shape.headSize);
            for (int c = 0; c < shape.headSize; ++c) {
                sums[at.query() + c] += dProduct * in[at.key(step) + c];
                sums[at.key(step) + c] += dProduct * in[at.query() + c];
                sums[at.value(step) + c] += at.weights[step] * dOutput[c];
            }
        }
    }
    write(sums, dProjected);
}

} // namespace strata
