#include "tasks/Catalogue.h"
#include "tasks/Loss.h"
#include "tasks/Meter.h"
#include "tasks/ScoredSample.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace strata::tasks {
namespace {

class MultiLabelMeter final : public Meter {
    void addSample(const BatchLogits& logits, int sample, const SampleScore& result) override
    {
        addToMean("accuracy", result.correct);
        const std::span<const float> row = logits.of(sample);
        if (row.size() > AucMeter::mostOutputs)
            return;
        const std::span<const float> targets = targetsOf(logits.batch, sample);
        for (std::size_t output = 0; output < row.size(); ++output)
            m_auc.add(output, row[output], targets[output] > 0.5F);
    }

    Metrics pooled() const override { return m_auc.metrics(); }

    AucMeter m_auc;
};

Prediction predictEachOutput(std::span<const float> logits)
{
    Prediction prediction{.confidence = 1};
    for (int output = 0; output < std::ssize(logits); ++output) {
        const double probability = 1 / (1 + std::exp(-static_cast<double>(logits[output])));
        prediction.outputs.push_back(static_cast<float>(probability));
        *prediction.confidence *= std::max(probability, 1 - probability);
        if (logits[output] > 0)
            prediction.labels.push_back(output);
    }
    return prediction;
}

/// Each output says yes or no. A single output decides between two classes.
class MultiLabel final : public TaskType {
public:
    MultiLabel()
        : TaskType({.loss = "binary_cross_entropy",
                    .help = "for yes or no at each output",
                    .labels = LabelKind::Numbers,
                    .activation = "sigmoid",
                    .settings = {"label_smoothing"},
                    .predictsFlags = true,
                    .countsCorrect = true})
    {
    }

    void computeLoss(const LossCall& call) const override
    {
        call.backend.binaryCrossEntropy(call.smoothing, call.logits, call.labels, call.results, call.gradient);
    }

    double chanceLoss(const LabelTotals& totals, double smoothing) const override
    {
        double loss = 0;
        for (const double sum : totals.sums) {
            const double on = std::lerp(sum / totals.samples, 0.5, smoothing);
            loss += surprise(on, on) + surprise(1 - on, 1 - on);
        }
        return std::max(loss, 0.0) / static_cast<double>(totals.sums.size());
    }

    std::unique_ptr<Meter> makeMeter(const Settings& /*settings*/) const override
    {
        return std::make_unique<MultiLabelMeter>();
    }

    std::vector<Prediction> decode(const BatchLogits& logits, const Settings& /*settings*/,
                                   const Rescore& /*rescore*/) const override
    {
        std::vector<Prediction> predictions(logits.batch.samples);
        for (int sample = 0; sample < logits.batch.samples; ++sample)
            predictions[sample] = predictEachOutput(logits.of(sample));
        return predictions;
    }

    WordedPrediction word(const Prediction& prediction, const Vocabulary& vocabulary) const override
    {
        if (prediction.outputs.size() == 1)
            return {.label = vocabulary.className(prediction.labels.empty() ? 0 : 1)};
        const std::vector<std::string> all = vocabulary.outputNames(static_cast<int>(prediction.outputs.size()));
        std::vector<std::string> on;
        on.reserve(prediction.labels.size());
        for (const int output : prediction.labels)
            on.push_back(all[output]);
        return {.label = fmt::format("{}", fmt::join(on, ";"))};
    }

    const TaskType& analysedAs(const Shape& output, const Vocabulary& /*vocabulary*/) const override
    {
        if (elementCount(output) == 1)
            return taskWithLoss("cross_entropy");
        return *this;
    }

    void complete(ScoredSample& scored, const Batch& batch, int sample) const override
    {
        const std::span<const float> targets = targetsOf(batch, sample);
        for (int output = 0; output < std::ssize(targets); ++output) {
            if (targets[output] > 0.5F)
                scored.truth.push_back(output);
        }
    }

    /// There is one for each output that is on, or should be.
    std::vector<Reading> readings(const ScoredSample& scored) const override
    {
        std::vector<Reading> pairs;
        pairs.reserve(scored.truth.size());
        for (const int label : scored.truth)
            pairs.push_back({label, std::ranges::binary_search(scored.predicted, label) ? label : Reading::nothing});
        for (const int label : scored.predicted) {
            if (!std::ranges::binary_search(scored.truth, label))
                pairs.push_back({.predicted = label});
        }
        return pairs;
    }
};

} // namespace

const TaskType& multiLabel()
{
    static const MultiLabel task;
    return task;
}

} // namespace strata::tasks
