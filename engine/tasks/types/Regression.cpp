#include "tasks/Catalogue.h"
#include "tasks/Loss.h"
#include "tasks/Meter.h"
#include "tasks/ScoredSample.h"

#include <algorithm>
#include <cmath>

namespace strata::tasks {
namespace {

class RegressionMeter final : public Meter {
    void addSample(const BatchLogits& logits, int sample, const SampleScore& /*result*/) override
    {
        const std::span<const float> row = logits.of(sample);
        const std::span<const float> targets = targetsOf(logits.batch, sample);
        m_outputs.resize(row.size());
        ++m_samples;
        double errors = 0;
        for (std::size_t output = 0; output < row.size(); ++output) {
            const double target = targets[output];
            const double error = logits.batch.coding.inOwnUnits(row[output], output) - target;
            errors += std::abs(error);
            OutputSums& sums = m_outputs[output];
            sums.squaredErrors += error * error;
            const double offset = target - sums.mean;
            sums.mean += offset / m_samples;
            sums.squaredDeviations += offset * (target - sums.mean);
        }
        addToMean("mae", errors / static_cast<double>(row.size()));
    }

    /// R² is the mean over the outputs whose targets vary.
    Metrics pooled() const override
    {
        double sum = 0;
        int count = 0;
        for (const OutputSums& sums : m_outputs) {
            if (sums.squaredDeviations > 0) {
                sum += 1 - sums.squaredErrors / sums.squaredDeviations;
                ++count;
            }
        }
        return count > 0 ? Metrics{{"r2", sum / count}} : Metrics();
    }

    struct OutputSums {
        double mean = 0;
        double squaredDeviations = 0;
        double squaredErrors = 0;
    };

    double m_samples = 0;
    std::vector<OutputSums> m_outputs;
};

Prediction predictNumbers(std::span<const float> scaled, const LabelCoding& coding)
{
    Prediction prediction{.outputs = std::vector<float>(scaled.size())};
    for (std::size_t output = 0; output < scaled.size(); ++output)
        prediction.outputs[output] = coding.inOwnUnits(scaled[output], output);
    return prediction;
}

/// Each output is a quantity. Where the data has classes, they are learnt as targets of 0 and 1.
class Regression final : public TaskType {
public:
    Regression()
        : TaskType({.loss = "mse",
                    .help = "for numbers",
                    .labels = LabelKind::Numbers,
                    .mainMetric = "mae",
                    .predictsQuantities = true})
    {
    }

    void computeLoss(const LossCall& call) const override
    {
        call.backend.meanSquaredError(call.logits, call.labels, call.results, call.gradient);
    }

    /// This is the targets' variance.
    double chanceLoss(const LabelTotals& totals, double /*smoothing*/) const override
    {
        double loss = totals.squares / totals.samples;
        for (const double sum : totals.sums) {
            const double mean = sum / totals.samples;
            loss -= mean * mean;
        }
        return std::max(loss, 0.0) / static_cast<double>(totals.sums.size());
    }

    std::unique_ptr<Meter> makeMeter(const Settings& /*settings*/) const override
    {
        return std::make_unique<RegressionMeter>();
    }

    std::vector<Prediction> decode(const BatchLogits& logits, const Settings& /*settings*/,
                                   const Rescore& /*rescore*/) const override
    {
        std::vector<Prediction> predictions(logits.batch.samples);
        for (int sample = 0; sample < logits.batch.samples; ++sample)
            predictions[sample] = predictNumbers(logits.of(sample), logits.batch.coding);
        return predictions;
    }

    WordedPrediction word(const Prediction& prediction, const Vocabulary& vocabulary) const override
    {
        if (vocabulary.classes.empty())
            return {.numbers = prediction.outputs};
        return {.label = vocabulary.className(nearestClass(prediction.outputs))};
    }

    const TaskType& analysedAs(const Shape& /*output*/, const Vocabulary& vocabulary) const override
    {
        if (vocabulary.classes.empty())
            return *this;
        return taskWithLoss("cross_entropy");
    }

    void complete(ScoredSample& scored, const Batch& batch, int sample) const override
    {
        const std::span<const float> targets = targetsOf(batch, sample);
        scored.targets.assign(targets.begin(), targets.end());
    }
};

} // namespace

const TaskType& regression()
{
    static const Regression task;
    return task;
}

} // namespace strata::tasks
