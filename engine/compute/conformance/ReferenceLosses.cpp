#include "compute/conformance/Reference.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace strata {
namespace {

/// Of each row of `width` scores.
std::vector<double> softmaxOfRows(std::vector<double> scores, std::size_t width)
{
    for (std::size_t first = 0; first < scores.size(); first += width) {
        const std::span row = std::span(scores).subspan(first, width);
        const double largest = std::ranges::max(row);
        double sum = 0;
        for (double& score : row)
            sum += score = std::exp(score - largest);
        for (double& score : row)
            score /= sum;
    }
    return scores;
}

/// The probability of all paths that reach each of CTC's states at each step, before that step's own class counts.
/// With the steps and the states in reverse, it is that of all paths from there to the end.
std::vector<double> reaching(const std::vector<int>& states, int steps, const auto& probability)
{
    const int count = static_cast<int>(states.size());
    std::vector<double> paths(steps * states.size());
    std::fill_n(paths.begin(), std::min(count, 2), 1);
    for (int step = 0; step + 1 < steps; ++step) {
        for (int from = 0; from < count; ++from) {
            for (int to = from; to < std::min(from + 3, count); ++to) {
                if (to < from + 2 || states[to] != states[from])
                    paths[(step + 1) * count + to] += paths[step * count + from] * probability(step, states[from]);
            }
        }
    }
    return paths;
}

} // namespace

void ReferenceBackend::crossEntropy(float smoothing, View classWeights, View scores, View labels, View results,
                                    View gradient)
{
    const Index samples = labels.size, width = scores.size / samples;
    const Values shares = softmaxOfRows(read(scores), width), classes = read(labels),
                 weights = read(classWeights, width, 1);
    Values outcomes(results.size), slopes(scores.size);
    for (Index sample = 0; sample < samples; ++sample) {
        const auto label = static_cast<Index>(classes[sample]);
        const std::span row = std::span(shares).subspan(sample * width, width);
        for (Index c = 0; c < width; ++c) {
            const double target = static_cast<double>(smoothing) / width + (c == label ? 1.0 - smoothing : 0);
            outcomes[2 * sample] -= weights[label] * target * std::log(row[c]);
            slopes[sample * width + c] = weights[label] * (row[c] - target) / samples;
        }
        outcomes[2 * sample + 1] = std::ranges::max_element(row) - row.begin() == label && !std::isnan(row[0]) ? 1 : 0;
    }
    write(outcomes, results);
    write(slopes, gradient);
}

void ReferenceBackend::pixelLoss(PixelLoss loss, View classWeights, View scores, View labels, View results,
                                 View gradient)
{
    const Index pixels = loss.grid.positions, width = loss.grid.channels, samples = labels.size / pixels;
    const Values shares = softmaxOfRows(read(scores), width), classes = read(labels),
                 weights = read(classWeights, width, 1);
    Values outcomes(results.size), slopes(scores.size);
    const auto oneIf = [](bool condition) { return condition ? 1.0 : 0.0; };
    const double diceWeight = oneIf(loss.addsDice) / width;
    for (Index sample = 0; sample < samples; ++sample) {
        std::vector<Index> counted(pixels);
        std::iota(counted.begin(), counted.end(), sample * pixels);
        std::erase_if(counted, [&](Index pixel) { return classes[pixel] < 0; });
        Values numerators(width, 1), denominators(width, 1);
        for (Index c = 0; c < width; ++c) {
            for (const Index pixel : counted) {
                numerators[c] += 2 * oneIf(c == classes[pixel]) * shares[pixel * width + c];
                denominators[c] += shares[pixel * width + c] + oneIf(c == classes[pixel]);
            }
            outcomes[2 * sample] += diceWeight * (1 - numerators[c] / denominators[c]);
        }
        for (const Index pixel : counted) {
            const auto label = static_cast<Index>(classes[pixel]);
            const std::span row = std::span(shares).subspan(pixel * width, width);
            for (Index c = 0; c < width; ++c) {
                const double smoothed = 1.0 * loss.smoothing / width + oneIf(c == label) * (1.0 - loss.smoothing);
                const double target = smoothed * weights[label] / counted.size();
                outcomes[2 * sample] -= target * std::log(row[c]);
                const double ofDice = (numerators[c] / denominators[c] - 2 * oneIf(c == label)) / denominators[c];
                const double byShare = -target / row[c] + diceWeight * ofDice;
                for (Index k = 0; k < width; ++k)
                    slopes[pixel * width + k] += byShare * row[c] * (oneIf(k == c) - row[k]) / samples;
            }
            const bool isRight = std::ranges::max_element(row) - row.begin() == label && !std::isnan(row[0]);
            outcomes[2 * sample + 1] += oneIf(isRight) / counted.size();
        }
    }
    write(outcomes, results);
    write(slopes, gradient);
}

void ReferenceBackend::binaryCrossEntropy(float smoothing, View scores, View targets, View results, View gradient)
{
    const Index width = scores.size / (results.size / sampleScoreSize);
    const Values in = read(scores), wanted = read(targets);
    Values outcomes(results.size), slopes(scores.size);
    for (Index i = 0; i < scores.size; ++i) {
        const double yes = 1 / (1 + std::exp(-in[i])), no = 1 / (1 + std::exp(in[i]));
        const double target = wanted[i] * (1.0 - smoothing) + smoothing / 2.0;
        outcomes[i / width * 2] -= (target * std::log(yes) + (1 - target) * std::log(no)) / width;
        outcomes[i / width * 2 + 1] += (yes > no) == (wanted[i] > 0.5) ? 1.0 / width : 0;
        slopes[i] = (yes - target) / scores.size;
    }
    write(outcomes, results);
    write(slopes, gradient);
}

void ReferenceBackend::meanSquaredError(View scores, View targets, View results, View gradient)
{
    const Index width = scores.size / (results.size / sampleScoreSize);
    const Values in = read(scores), wanted = read(targets);
    Values outcomes(results.size);
    for (Index i = 0; i < scores.size; ++i)
        outcomes[i / width * 2] += std::pow(in[i] - wanted[i], 2) / width;
    write(outcomes, results);
    writeEach(gradient, [&](Index i) { return 2 * (in[i] - wanted[i]) / scores.size; });
}

void ReferenceBackend::ctc(Grid grid, View scores, View labels, View results, View gradient)
{
    const Index samples = results.size / sampleScoreSize;
    const Values shares = softmaxOfRows(read(scores), grid.channels), rows = read(labels);
    Values outcomes(results.size), slopes(scores.size);
    for (Index sample = 0; sample < samples; ++sample) {
        const double* label = &rows[sample * (ctcLabelHeader + grid.positions)];
        const int steps = static_cast<int>(label[0]), count = 2 * static_cast<int>(label[1]) + 1;
        std::vector<int> states(count);
        for (int state = 1; state < count; state += 2)
            states[state] = static_cast<int>(label[ctcLabelHeader + state / 2]);
        const auto at = [&](int step, int c) { return sample * grid.sampleSize() + step * grid.channels + c; };
        const Values forward = reaching(states, steps, [&](int step, int c) { return shares[at(step, c)]; });
        Values backward = reaching({states.rbegin(), states.rend()}, steps,
                                   [&](int step, int c) { return shares[at(steps - 1 - step, c)]; });
        std::ranges::reverse(backward);
        const auto through = [&](int step, int state) {
            return forward[step * count + state] * shares[at(step, states[state])] * backward[step * count + state];
        };
        const double total = through(0, 0) + (count > 1 ? through(0, 1) : 0);
        outcomes[2 * sample] = -std::log(total);
        for (int step = 0; step < steps; ++step) {
            for (int c = 0; c < grid.channels; ++c)
                slopes[at(step, c)] = shares[at(step, c)] / samples;
            for (int state = 0; state < count; ++state)
                slopes[at(step, states[state])] -= through(step, state) / total / samples;
        }
    }
    write(outcomes, results);
    write(slopes, gradient);
}

} // namespace strata
