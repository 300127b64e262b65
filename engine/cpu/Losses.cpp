#include "cpu/Arrays.h"
#include "cpu/CpuBackend.h"

#include <cmath>

namespace strata::cpu {
namespace {

/// Calls `score(sample, row)`, where `row(view)` is that sample's part of a view shaped like the scores.
template <typename Score>
void scoreSamples(View scores, View results, Score score)
{
    const Index samples = results.size / sampleScoreSize;
    const Index width = scores.size / samples;
    forEachItem(samples, 8 * width, [=](Index sample) {
        const SampleScore result = score(sample, [=](View view) { return Floats(at(view) + sample * width, width); });
        at(results)[sample * sampleScoreSize] = result.loss;
        at(results)[sample * sampleScoreSize + 1] = result.correct;
    });
}

float perSample(View results)
{
    return sampleScoreSize / static_cast<float>(results.size);
}

/// The logarithm of softmax's divisor. NaN if a score is, which Eigen's exp() alone does not promise.
double logSumExp(const Floats& scores)
{
    const float largest = scores.maxCoeff<Eigen::PropagateNaN>();
    return largest + std::log(static_cast<double>((scores - largest).exp().sum()));
}

/// CTC for one line. Its states are the text's characters with a blank before, between and after them.
/// Probabilities are kept as logarithms, in double, since a line multiplies hundreds of them.
class Alignment {
public:
    Alignment(const Floats& scores, int classes, const float* label)
        : m_scores(scores.data()),
          m_classes(classes),
          m_steps(static_cast<Index>(label[0])),
          m_states(2 * static_cast<Index>(label[1]) + 1),
          m_text(label + ctcLabelHeader),
          m_memory(scratch<Alignment, double>((m_steps + 3) * rowSize() + m_steps))
    {
        std::ranges::fill(m_memory, impossible);
        for (Index state = 3; state < m_states; state += 2)
            skips()[state] = classOf(state) == classOf(state - 2) ? impossible : 0;
        for (Index step = 0; step < m_steps; ++step)
            divisors()[step] = logSumExp(scoresAt(step));
    }

    /// Fills each step's row with the probability of all paths up to each state. Returns that of the text.
    double sumForward()
    {
        std::fill_n(row(0), std::min<Index>(2, m_states), 0);
        for (Index step = 0; step < m_steps; ++step) {
            if (step > 0)
                advance(row(step - 1), -1, skips(), row(step));
            emit(step, row(step));
        }
        const double* last = row(m_steps - 1) + m_states - 1;
        const double larger = std::max(last[0], last[-1]);
        const double total = larger + std::log(std::exp(last[0] - larger) + std::exp(last[-1] - larger));
        return total < impossible / 2 ? -std::numeric_limits<double>::infinity() : total;
    }

    /// The gradient at each step is its softmax, less each class's share of the paths that spell the text.
    void writeGradient(double logProbability, float factor, Floats gradient)
    {
        gradient.setZero();
        double* rest = row(m_steps);
        double* next = row(m_steps + 1);
        std::fill(rest + std::max<Index>(m_states - 2, 0), rest + m_states, 0);
        for (Index step = m_steps - 1; step >= 0; --step) {
            Floats out(gradient.data() + step * m_classes, m_classes);
            out = factor * (scoresAt(step) - static_cast<float>(divisors()[step])).exp();
            Doubles share(row(step), m_states);
            share = (share + Doubles(rest, m_states) - logProbability).max(negligible).exp();
            for (Index state = 0; state < m_states; ++state)
                out[classOf(state)] -= factor * static_cast<float>(share[state]);
            emit(step, rest);
            advance(rest, 1, skips() + 2, next);
            std::swap(rest, next);
        }
    }

private:
    static constexpr double impossible = -1e200; // Finite, so that differences of it are not NaN.
    static constexpr double negligible = -80;
    static constexpr Index margin = 2; // Impossible states on both sides of a row spare the loops their bounds.

    Index rowSize() const { return m_states + 2 * margin; }
    double* row(Index index) const { return &m_memory[index * rowSize() + margin]; }
    /// 0 for a state that can be reached by skipping the blank before it.
    double* skips() const { return row(m_steps + 2); }
    double* divisors() const { return &m_memory[(m_steps + 3) * rowSize()]; }
    Floats scoresAt(Index step) const { return {const_cast<float*>(m_scores) + step * m_classes, m_classes}; }
    Index classOf(Index state) const { return state % 2 == 0 ? 0 : static_cast<Index>(m_text[state / 2]); }

    void emit(Index step, double* states) const
    {
        for (Index state = 0; state < m_states; ++state)
            states[state] += m_scores[step * m_classes + classOf(state)] - divisors()[step];
    }

    /// Each state is reached from itself, from its neighbour on `side`, or from the one beyond.
    void advance(double* from, Index side, double* skipCosts, double* to) const
    {
        const Doubles same(from, m_states);
        const Doubles neighbour(from + side, m_states);
        const Doubles beyond(from + 2 * side, m_states);
        const Doubles costs(skipCosts, m_states);
        Doubles largest(to, m_states);
        largest = same.max(neighbour).max(beyond + costs);
        const auto relative = [&](const auto& paths) { return (paths - largest).max(negligible).exp(); };
        largest += (relative(same) + relative(neighbour) + relative(beyond + costs)).log();
    }

    const float* m_scores;
    Index m_classes;
    Index m_steps;
    Index m_states;
    const float* m_text;
    std::span<double> m_memory;
};

} // namespace

void CpuBackend::crossEntropy(float smoothing, View classWeights, View scores, View labels, View results, View gradient)
{
    scoreSamples(scores, results, [=](Index sample, auto row) {
        const Floats score = row(scores);
        const auto label = static_cast<Index>(at(labels)[sample]);
        const float weight = classWeights ? at(classWeights)[label] : 1;
        const double divisor = logSumExp(score);
        if (gradient) {
            const float factor = weight * perSample(results);
            row(gradient) = factor * ((score - static_cast<float>(divisor)).exp() - smoothing / score.size());
            row(gradient)[label] -= factor * (1 - smoothing);
        }
        const double loss = divisor - (1 - smoothing) * score[label] - smoothing * score.mean();
        const bool correct = std::ranges::max_element(score) - score.begin() == label && !std::isnan(loss);
        return SampleScore{static_cast<float>(weight * loss), correct ? 1.0F : 0.0F};
    });
}

void CpuBackend::binaryCrossEntropy(float smoothing, View scores, View targets, View results, View gradient)
{
    scoreSamples(scores, results, [=](Index, auto row) {
        const Floats score = row(scores);
        const Floats target = row(targets);
        const auto smoothed = target * (1 - smoothing) + smoothing / 2;
        const auto outputs = static_cast<float>(score.size());
        if (gradient)
            row(gradient) = perSample(results) / outputs * (sigmoid(score) - smoothed);
        return SampleScore{(score.max(0) - score * smoothed + (-score.abs()).exp().log1p()).mean(),
                           static_cast<float>(((score > 0) == (target > 0.5F)).count()) / outputs};
    });
}

void CpuBackend::meanSquaredError(View scores, View targets, View results, View gradient)
{
    scoreSamples(scores, results, [=](Index, auto row) {
        const Floats score = row(scores);
        if (gradient)
            row(gradient) = 2 * perSample(results) / static_cast<float>(score.size()) * (score - row(targets));
        return SampleScore{(score - row(targets)).square().mean()};
    });
}

void CpuBackend::ctc(Grid grid, View scores, View labels, View results, View gradient)
{
    scoreSamples(scores, results, [=](Index sample, auto row) {
        Alignment alignment(row(scores), grid.channels, at(labels) + sample * (ctcLabelHeader + grid.positions));
        const double logProbability = alignment.sumForward();
        if (gradient)
            alignment.writeGradient(logProbability, perSample(results), row(gradient));
        return SampleScore{row(scores).allFinite() ? static_cast<float>(-logProbability) : std::nanf("")};
    });
}

} // namespace strata::cpu
