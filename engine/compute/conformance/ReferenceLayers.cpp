#include "compute/conformance/Reference.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace strata {
namespace {

using Kind = Activation::Kind;

double sigmoid(double x)
{
    return 1 / (1 + std::exp(-x));
}

double activated(Activation activation, double x)
{
    switch (activation.kind) {
    case Kind::Relu: return std::max(x, 0.0);
    case Kind::Relu6: return std::clamp(x, 0.0, 6.0);
    case Kind::LeakyRelu: return x > 0 ? x : activation.parameter * x;
    case Kind::Sigmoid: return sigmoid(x);
    case Kind::HardSigmoid: return std::clamp(x + 3, 0.0, 6.0) / 6;
    case Kind::Tanh: return std::tanh(x);
    case Kind::Gelu: return x * (1 + std::erf(x / std::numbers::sqrt2)) / 2;
    case Kind::Silu: return x * sigmoid(x);
    case Kind::HardSwish: return x * std::clamp(x + 3, 0.0, 6.0) / 6;
    case Kind::Elu: return x > 0 ? x : activation.parameter * std::expm1(x);
    case Kind::Softplus: return std::log1p(std::exp(x));
    case Kind::Mish: return x * std::tanh(std::log1p(std::exp(x)));
    case Kind::GeluTanh: return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2;
    case Kind::Erf: return std::erf(x);
    case Kind::Exp: return std::exp(x);
    case Kind::Abs: return std::abs(x);
    case Kind::Power: return std::pow(x, activation.parameter);
    }
    return 0;
}

double slopeAt(Activation activation, double kept)
{
    constexpr double nudge = 1e-9;
    switch (activation.kind) {
    case Kind::Relu: return kept > 0 ? 1 : 0;
    case Kind::Relu6: return kept > 0 && kept < 6 ? 1 : 0;
    case Kind::Sigmoid: return kept * (1 - kept);
    case Kind::HardSigmoid: return kept > 0 && kept < 1 ? 1.0 / 6 : 0;
    case Kind::Tanh: return 1 - kept * kept;
    case Kind::Elu: return kept > 0 ? 1 : kept + activation.parameter;
    case Kind::Exp: return kept;
    default: return (activated(activation, kept + nudge) - activated(activation, kept - nudge)) / (2 * nudge);
    }
}

/// The table of Backend::tabulateNormalisation(), as it applies to the value i.
struct Normaliser {
    std::vector<double> table;
    std::vector<double> x;
    Rectify rectify;
    std::size_t channels = table.size() / NormalisationRows;

    double cell(NormalisationRow row, std::size_t i) const { return table[row * channels + i % channels]; }
    double standard(std::size_t i) const { return (x[i] - cell(Mean, i)) * cell(InverseDeviation, i); }
    double output(std::size_t i) const { return (x[i] - cell(Mean, i)) * cell(Factor, i) + cell(Shift, i); }
    bool passes(std::size_t i) const { return rectify == Rectify::No || !(output(i) <= 0); }
};

std::int64_t groupOf(const Grouping& grouping, std::int64_t i)
{
    const int channels = grouping.grid.channels;
    return i / grouping.grid.sampleSize() * grouping.groups + i % channels / (channels / grouping.groups);
}

/// The mean of `term(i)` in each of `count` sets of equal size.
std::vector<double> means(std::int64_t values, std::int64_t count, const auto& setOf, const auto& term)
{
    std::vector<double> result(count);
    for (std::int64_t i = 0; i < values; ++i)
        result[setOf(i)] += term(i) * count / values;
    return result;
}

} // namespace

void ReferenceBackend::activate(Activation activation, View x, View y)
{
    writeEach(y, [&, in = read(x)](Index i) { return activated(activation, in[i]); });
}

void ReferenceBackend::activationGradient(Activation activation, View kept, View dy, View dx)
{
    writeEach(dx, [&, at = read(kept), from = read(dy)](Index i) { return from[i] * slopeAt(activation, at[i]); });
}

void ReferenceBackend::prelu(View slopes, View x, View y)
{
    preluGradient(slopes, x, x, y, {});
}

void ReferenceBackend::preluGradient(View slopes, View x, View dy, View dx, View dSlopes)
{
    const Values slope = read(slopes), in = read(x), arriving = read(dy);
    Values sums(slopes.size);
    for (Index i = 0; i < x.size; ++i)
        sums[i % slopes.size] += arriving[i] * std::min(in[i], 0.0);
    add(sums, dSlopes);
    writeEach(dx, [&](Index i) { return arriving[i] * (in[i] > 0 ? 1 : slope[i % slopes.size]); });
}

void ReferenceBackend::softmax(int width, View x, View y)
{
    Values values = read(x);
    for (auto row = values.begin(); row != values.end(); row += width) {
        const double largest = *std::max_element(row, row + width);
        std::transform(row, row + width, row, [=](double logit) { return std::exp(logit - largest); });
        const double sum = std::accumulate(row, row + width, 0.0);
        std::transform(row, row + width, row, [=](double share) { return share / sum; });
    }
    write(values, y);
}

void ReferenceBackend::softmaxGradient(int width, View y, View dy, View dx)
{
    const Values out = read(y), arriving = read(dy);
    Values expected(y.size / width);
    for (Index i = 0; i < y.size; ++i)
        expected[i / width] += out[i] * arriving[i];
    writeEach(dx, [&](Index i) { return out[i] * (arriving[i] - expected[i / width]); });
}

void ReferenceBackend::dropOut(float rate, Noise noise, View x, View y)
{
    writeEach(y, [&, in = read(x)](Index i) {
        auto draw = static_cast<std::uint32_t>(noise.key + noise.first + i);
        for (const std::uint32_t salt : {0U, static_cast<std::uint32_t>(noise.key >> 32)}) {
            draw ^= salt;
            draw = (draw ^ (draw >> 16)) * 0x7feb352dU;
            draw = (draw ^ (draw >> 15)) * 0x846ca68bU;
            draw ^= draw >> 16;
        }
        return draw < std::floor(rate * 0x1p32) ? 0 : in[i] / (1 - rate);
    });
}

void ReferenceBackend::channelMoments(View x, View mean, View variance)
{
    const Values in = read(x);
    const auto channelOf = [&](Index i) { return i % mean.size; };
    const Values centres = means(x.size, mean.size, channelOf, [&](Index i) { return in[i]; });
    write(centres, mean);
    write(means(x.size, mean.size, channelOf, [&](Index i) { return std::pow(in[i] - centres[channelOf(i)], 2); }),
          variance);
}

void ReferenceBackend::tabulateNormalisation(float epsilon, View mean, View variance, View scale, View shift,
                                             View table)
{
    const auto row = [&](NormalisationRow index) { return table.slice(index * mean.size, mean.size); };
    const Values variances = read(variance), scales = read(scale, mean.size, 1);
    write(read(mean), row(Mean));
    writeEach(row(InverseDeviation), [&](Index c) { return 1 / std::sqrt(variances[c] + epsilon); });
    writeEach(row(Factor), [&](Index c) { return scales[c] / std::sqrt(variances[c] + epsilon); });
    write(read(shift, mean.size), row(Shift));
}

void ReferenceBackend::normalise(Rectify rectify, View table, View x, View y)
{
    const Normaliser norm{read(table), read(x), rectify};
    writeEach(y, [&](Index i) { return norm.passes(i) ? norm.output(i) : 0; });
}

void ReferenceBackend::normalisationSums(Rectify rectify, View table, View x, View dy, View sums)
{
    const Normaliser norm{read(table), read(x), rectify};
    const Values arriving = read(dy);
    Values totals(sums.size);
    for (Index i = 0; i < x.size; ++i) {
        const double gradient = norm.passes(i) ? arriving[i] : 0;
        totals[i % norm.channels] += gradient;
        totals[norm.channels + i % norm.channels] += gradient * norm.standard(i);
    }
    write(totals, sums);
}

void ReferenceBackend::normalisationGradient(Rectify rectify, View table, View sums, View x, View dy, View dx)
{
    const Normaliser norm{read(table), read(x), rectify};
    const Values arriving = read(dy), totals = read(sums, 2 * static_cast<Index>(norm.channels));
    writeEach(dx, [&](Index i) {
        const double viaMoments =
            totals[i % norm.channels] + norm.standard(i) * totals[norm.channels + i % norm.channels];
        return norm.cell(Factor, i) * ((norm.passes(i) ? arriving[i] : 0) - viaMoments * norm.channels / x.size);
    });
}

void ReferenceBackend::groupNorm(Grouping grouping, View scale, View shift, View x, View y, View moments)
{
    const Values in = read(x), scales = read(scale), shifts = read(shift);
    const auto group = [&](Index i) { return groupOf(grouping, i); };
    const Values mean = means(x.size, moments.size / 2, group, [&](Index i) { return in[i]; });
    const Values variance =
        means(x.size, moments.size / 2, group, [&](Index i) { return std::pow(in[i] - mean[group(i)], 2); });
    const auto deviation = [&](Index index) { return std::sqrt(variance[index] + grouping.epsilon); };
    writeEach(moments, [&](Index i) { return i % 2 == 0 ? mean[i / 2] : 1 / deviation(i / 2); });
    writeEach(y, [&](Index i) {
        return (in[i] - mean[group(i)]) / deviation(group(i)) * scales[i % scale.size] + shifts[i % scale.size];
    });
}

void ReferenceBackend::groupNormGradient(Grouping grouping, View scale, View moments, View x, View dy, View dx,
                                         View dScale, View dShift)
{
    const Values in = read(x), scales = read(scale), moment = read(moments), arriving = read(dy);
    const auto group = [&](Index i) { return groupOf(grouping, i); };
    const auto standard = [&](Index i) { return (in[i] - moment[2 * group(i)]) * moment[2 * group(i) + 1]; };
    const auto scaled = [&](Index i) { return arriving[i] * scales[i % scale.size]; };
    Values ofScale(scale.size), ofShift(scale.size);
    for (Index i = 0; i < x.size; ++i) {
        ofScale[i % scale.size] += arriving[i] * standard(i);
        ofShift[i % scale.size] += arriving[i];
    }
    add(ofScale, dScale);
    add(ofShift, dShift);
    const Values viaMean = means(x.size, moments.size / 2, group, scaled);
    const Values viaVariance = means(x.size, moments.size / 2, group, [&](Index i) { return scaled(i) * standard(i); });
    writeEach(dx, [&](Index i) {
        return moment[2 * group(i) + 1] * (scaled(i) - viaMean[group(i)] - standard(i) * viaVariance[group(i)]);
    });
}

void ReferenceBackend::lstmStep(int units, View gates, View cellBefore, View cell, View y)
{
    writeEach(gates,
              [&, raw = read(gates)](Index i) { return i / units % 4 == 2 ? std::tanh(raw[i]) : sigmoid(raw[i]); });
    const Values open = read(gates), before = read(cellBefore, cell.size);
    const auto gate = [&](int which, Index i) { return open[(i / units * 4 + which) * units + i % units]; };
    const auto memory = [&](Index i) { return gate(0, i) * gate(2, i) + gate(1, i) * before[i]; };
    writeEach(cell, memory);
    writeEach(y, [&](Index i) { return gate(3, i) * std::tanh(memory(i)); });
}

void ReferenceBackend::lstmStepGradient(int units, View gates, View cellBefore, View cell, View dy, View dCell)
{
    const Values open = read(gates), before = read(cellBefore, cell.size), memory = read(cell), arriving = read(dy);
    Values dMemory = read(dCell), dGates(gates.size);
    for (Index i = 0; i < cell.size; ++i) {
        const Index input = i / units * 4 * units + i % units;
        const Index forget = input + units, candidate = forget + units, output = candidate + units;
        dMemory[i] += arriving[i] * open[output] / std::pow(std::cosh(memory[i]), 2);
        dGates[input] = dMemory[i] * open[candidate] * slopeAt({Kind::Sigmoid}, open[input]);
        dGates[forget] = dMemory[i] * before[i] * slopeAt({Kind::Sigmoid}, open[forget]);
        dGates[candidate] = dMemory[i] * open[input] * slopeAt({Kind::Tanh}, open[candidate]);
        dGates[output] = arriving[i] * std::tanh(memory[i]) * slopeAt({Kind::Sigmoid}, open[output]);
        dMemory[i] *= open[forget];
    }
    write(dGates, gates);
    write(dMemory, dCell);
}

void ReferenceBackend::gruStep(int units, View gates, View fromState, View before, View y)
{
    const Values recalled = read(fromState), state = read(before, y.size);
    Values open = read(gates), next(y.size);
    for (Index i = 0; i < y.size; ++i) {
        const Index reset = i / units * 3 * units + i % units, update = reset + units, candidate = update + units;
        open[reset] = sigmoid(open[reset] + recalled[reset]);
        open[update] = sigmoid(open[update] + recalled[update]);
        open[candidate] = std::tanh(open[candidate] + open[reset] * recalled[candidate]);
        next[i] = open[candidate] + open[update] * (state[i] - open[candidate]);
    }
    write(open, gates);
    write(next, y);
}

void ReferenceBackend::gruStepGradient(int units, View gates, View fromState, View before, View dy, View dBefore)
{
    const Values open = read(gates), recalled = read(fromState), state = read(before, dy.size), arriving = read(dy);
    Values dGates(gates.size), dRecalled(gates.size), dState = read(dBefore, dy.size);
    for (Index i = 0; i < dy.size; ++i) {
        const Index reset = i / units * 3 * units + i % units, update = reset + units, candidate = update + units;
        dGates[candidate] = arriving[i] * (1 - open[update]) * slopeAt({Kind::Tanh}, open[candidate]);
        dRecalled[candidate] = dGates[candidate] * open[reset];
        dGates[reset] = dGates[candidate] * recalled[candidate] * slopeAt({Kind::Sigmoid}, open[reset]);
        dGates[update] = arriving[i] * (state[i] - open[candidate]) * slopeAt({Kind::Sigmoid}, open[update]);
        dRecalled[reset] = dGates[reset];
        dRecalled[update] = dGates[update];
        dState[i] += arriving[i] * open[update];
    }
    write(dGates, gates);
    write(dRecalled, fromState);
    if (before)
        write(dState, dBefore);
}

} // namespace strata
