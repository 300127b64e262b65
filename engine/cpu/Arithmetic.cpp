#include "cpu/CpuBackend.h"
#include "cpu/Lanes.h"
#include "cpu/Values.h"

#include <cmath>

namespace strata::cpu {
namespace {

/// Reads the gradient that an update rule starts from: clipped, and with the weight decay that it takes in.
auto gradientReader(const Update& update, const float* gradient, const float* weights)
{
    const auto factor = static_cast<float>(update.gradientFactor);
    const auto decay = static_cast<float>(update.rule == Update::Rule::AdamW ? 0 : update.weightDecay);
    return [=](Index i) { return factor * gradient[i] + decay * weights[i]; };
}

void sgd(const Update& update, View gradient, float* velocity, float* weights)
{
    const auto gradientAt = gradientReader(update, at(gradient), weights);
    const auto rate = static_cast<float>(update.rate);
    if (!velocity) {
        forEachValue(gradient.size, [=](Index i) { weights[i] -= rate * gradientAt(i); });
        return;
    }
    const auto momentum = static_cast<float>(update.meanDecay);
    const float ofGradient = update.nesterov ? rate : 0;
    const float ofVelocity = update.nesterov ? rate * momentum : rate;
    forEachValue(gradient.size, [=](Index i) {
        const float g = gradientAt(i);
        const float moved = velocity[i] = momentum * velocity[i] + g;
        weights[i] -= ofGradient * g + ofVelocity * moved;
    });
}

void adam(const Update& update, View gradient, float* mean, float* square, float* weights)
{
    const auto gradientAt = gradientReader(update, at(gradient), weights);
    const auto meanShare = static_cast<float>(1 - update.meanDecay);
    const auto squareShare = static_cast<float>(1 - update.squareDecay);
    const auto rate = static_cast<float>(update.rate / (1 - std::pow(update.meanDecay, update.step)));
    const auto unbias = static_cast<float>(1 / std::sqrt(1 - std::pow(update.squareDecay, update.step)));
    const auto epsilon = static_cast<float>(update.epsilon);
    const auto shrink = static_cast<float>(update.rule == Update::Rule::AdamW ? update.rate * update.weightDecay : 0);
    forEachValue(gradient.size, [=](Index i) {
        const float g = gradientAt(i);
        const float m = mean[i] += meanShare * (g - mean[i]);
        const float v = square[i] += squareShare * (g * g - square[i]);
        weights[i] -= shrink * weights[i] + rate * m / (std::sqrt(v) * unbias + epsilon);
    });
}

void rmsProp(const Update& update, View gradient, float* square, float* weights)
{
    const auto gradientAt = gradientReader(update, at(gradient), weights);
    const auto share = static_cast<float>(1 - update.squareDecay);
    const auto rate = static_cast<float>(update.rate);
    const auto epsilon = static_cast<float>(update.epsilon);
    forEachValue(gradient.size, [=](Index i) {
        const float g = gradientAt(i);
        const float v = square[i] += share * (g * g - square[i]);
        weights[i] -= rate * g / (std::sqrt(v) + epsilon);
    });
}

} // namespace

void CpuBackend::combine(float leftFactor, View left, float rightFactor, View right, View result)
{
    Lanes(result.size, 1)
        .forEach([=, a = Values(left), b = Values(right), out = Values(result)](Index i, Index, auto count) {
            out.store(leftFactor * a.load(i, count) + rightFactor * b.load(i, count), i, count);
        });
}

void CpuBackend::moveTowards(float share, View target, View mean)
{
    forEachValue(mean.size, [=, goal = at(target), out = at(mean)](Index i) { out[i] += share * (goal[i] - out[i]); });
}

void CpuBackend::multiply(View left, View right, View result)
{
    forEachValue(result.size, [a = at(left), b = at(right), out = at(result)](Index i) { out[i] = a[i] * b[i]; });
}

void CpuBackend::spreadOverPositions(Grid grid, float factor, View perChannel, View x, View result)
{
    forEachItem(result.size / grid.channels, grid.channels, [=](Index row) {
        const float* gate = at(perChannel) + row / grid.positions * grid.channels;
        float* out = at(result) + row * grid.channels;
        if (x)
            vectorised(0, grid.channels,
                       [=, in = at(x) + row * grid.channels](Index c) { out[c] = factor * gate[c] * in[c]; });
        else
            vectorised(0, grid.channels, [=](Index c) { out[c] = factor * gate[c]; });
    });
}

void CpuBackend::sumOverPositions(Grid grid, float factor, View left, View right, View result)
{
    forEachItem(result.size / grid.channels, grid.sampleSize(), [=](Index sample) {
        const std::span<double> sums = scratch<Grid, double>(grid.channels);
        std::ranges::fill(sums, 0);
        for (Index row = sample * grid.positions; row < (sample + 1) * grid.positions; ++row) {
            const float* a = at(left) + row * grid.channels;
            if (right)
                vectorised(0, grid.channels,
                           [=, b = at(right) + row * grid.channels](Index c) { sums[c] += a[c] * b[c]; });
            else
                vectorised(0, grid.channels, [=](Index c) { sums[c] += a[c]; });
        }
        std::ranges::transform(sums, at(result) + sample * grid.channels, [=](double sum) { return factor * sum; });
    });
}

void CpuBackend::addColumnSums(View matrix, View sums)
{
    Lanes(matrix.size, sums.size)
        .sum([values = Values(matrix)](Index i, Index, auto count) { return Lanes::Terms{values.load(i, count)}; },
             [=](Index column, double sum, double) { at(sums)[column] += static_cast<float>(sum); });
}

void CpuBackend::addSquares(float factor, View x, View total)
{
    Lanes(x.size, 1).sum(
        [values = at(x)](Index i, Index, auto count) {
            return Lanes::Terms{load(values + i, count) * load(values + i, count)};
        },
        [=](Index, double sum, double) { *at(total) += static_cast<float>(factor * sum); });
}

void CpuBackend::update(const Update& update, View gradient, View mean, View square, View weights)
{
    switch (update.rule) {
    case Update::Rule::Sgd: sgd(update, gradient, at(mean), at(weights)); break;
    case Update::Rule::Adam:
    case Update::Rule::AdamW: adam(update, gradient, at(mean), at(square), at(weights)); break;
    case Update::Rule::RmsProp: rmsProp(update, gradient, at(square), at(weights)); break;
    }
}

} // namespace strata::cpu
