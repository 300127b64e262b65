#include "Reference.h"

#include <cmath>
#include <numeric>
#include <span>

namespace strata::reference {
namespace {

using Row = std::span<const double>;

double probability(Row scores, int index)
{
    return std::exp(scores[index]) /
           std::accumulate(scores.begin(), scores.end(), 0.0, [](double sum, double s) { return sum + std::exp(s); });
}

double crossEntropy(Row scores, int label, double smoothing)
{
    double loss = 0;
    for (int index = 0; index < std::ssize(scores); ++index)
        loss -=
            ((index == label ? 1 - smoothing : 0) + smoothing / scores.size()) * std::log(probability(scores, index));
    return loss;
}

double elementwise(const TaskType& task, Row scores, const float* targets, double smoothing)
{
    double loss = 0;
    for (const double score : scores) {
        const double target = *targets++ * (1 - smoothing) + smoothing / 2;
        const double yes = 1 / (1 + std::exp(-score));
        loss += task.traits.loss == "mse" ? (score - target) * (score - target)
                                          : -target * std::log(yes) - (1 - target) * std::log(1 - yes);
    }
    return loss / scores.size();
}

/// Goes by how many letters are spelt and whether a blank came last, unlike the backend's states.
double ctc(Row scores, int classes, int steps, const std::vector<int>& text)
{
    Values afterBlank(text.size() + 1), afterLetter(text.size() + 1);
    afterBlank[0] = 1;
    for (int step = 0; step < steps; ++step) {
        const Row row = scores.subspan(step * classes, classes);
        for (std::size_t spelt = text.size(); spelt > 0; --spelt) {
            const bool doubled = spelt > 1 && text[spelt - 1] == text[spelt - 2];
            const double arriving = afterLetter[spelt] + afterBlank[spelt - 1] + (doubled ? 0 : afterLetter[spelt - 1]);
            afterBlank[spelt] = (afterBlank[spelt] + afterLetter[spelt]) * probability(row, 0);
            afterLetter[spelt] = arriving * probability(row, text[spelt - 1]);
        }
        afterBlank[0] *= probability(row, 0);
    }
    return -std::log(afterBlank.back() + afterLetter.back());
}

} // namespace

double meanLoss(const Training& training, const Shape& output, const Values& scores, const Batch& batch)
{
    const double smoothing = training.settings.number("label_smoothing");
    const Values classWeights = training.settings.numbers("class_weights");
    const std::int64_t size = elementCount(output);
    double total = 0;
    for (int n = 0; n < batch.samples; ++n) {
        const Row row = Row(scores).subspan(n * size, size);
        if (training.task().traits.loss == "cross_entropy") {
            const int label = batch.classes[n];
            total += (classWeights.empty() ? 1 : classWeights[label]) * crossEntropy(row, label, smoothing);
        } else if (training.task().traits.loss == "ctc") {
            const double share = 1.0 * batch.widths[n] / batch.shape[batch.shape.size() - 2];
            total += ctc(row, output[1], static_cast<int>(std::ceil(output[0] * share - 1e-9)), batch.texts[n]);
        } else {
            total += elementwise(training.task(), row, &batch.targets[n * size], smoothing);
        }
    }
    return total / batch.samples;
}

} // namespace strata::reference
