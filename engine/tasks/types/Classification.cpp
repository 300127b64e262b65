#include "core/Text.h"
#include "tasks/Decoding.h"
#include "tasks/Loss.h"
#include "tasks/Meter.h"
#include "tasks/ScoredSample.h"
#include "tasks/TaskType.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace strata::tasks {

const TaskType& segmentation();

namespace {

class ClassificationMeter final : public Meter {
public:
    explicit ClassificationMeter(int topK) : m_topK(topK), m_topKName(fmt::format("top{}_accuracy", topK)) {}

private:
    void addSample(const BatchLogits& logits, int sample, const SampleScore& result) override
    {
        const std::span<const float> row = logits.of(sample);
        const int label = logits.batch.classes[sample];
        addToMean("accuracy", result.correct);
        if (std::ssize(row) > m_topK)
            addToMean(m_topKName, isAmongTopK(row, label) ? 1 : 0);
        if (row.size() > AucMeter::mostOutputs)
            return;
        const std::vector<double> probabilities = softmax(row);
        for (int output = 0; output < std::ssize(row); ++output)
            m_auc.add(output, probabilities[output], output == label);
    }

    Metrics pooled() const override { return m_auc.metrics(); }

    /// As for the best class, the first of equal logits comes first.
    bool isAmongTopK(std::span<const float> logits, int label) const
    {
        const float own = logits[label];
        const auto ahead = std::ranges::count_if(logits.first(label), [=](float other) { return other >= own; }) +
                           std::ranges::count_if(logits.subspan(label), [=](float other) { return other > own; });
        return ahead < m_topK && !std::isnan(own);
    }

    int m_topK;
    std::string m_topKName;
    AucMeter m_auc;
};

Prediction predictClass(std::span<const float> logits)
{
    const std::vector<double> probabilities = softmax(logits);
    const auto best = std::ranges::max_element(probabilities);
    return {.labels = {static_cast<int>(best - probabilities.begin())},
            .outputs = {probabilities.begin(), probabilities.end()},
            .confidence = *best};
}

/// Each sample is of one class.
class Classification final : public TaskType {
public:
    Classification()
        : TaskType({.loss = "cross_entropy",
                    .help = "for one class a sample or a pixel",
                    .labels = LabelKind::Classes,
                    .activation = "softmax",
                    .settings = {"class_weights", "label_smoothing", "top_k"},
                    .countsCorrect = true})
    {
    }

    const TaskType& forOutput(const Shape& output) const override
    {
        if (output.size() > 2 && elementCount(output) != output.back())
            return segmentation();
        return *this;
    }

    std::vector<TrainingProblem> check(const Shape& output, const Settings& settings) const override
    {
        std::vector<TrainingProblem> problems;
        if (elementCount(output) != output.back())
            problems.push_back(
                {"loss", fmt::format("cross_entropy needs one score for each class, but the model gives {}. "
                                     "End it with flatten or global_avg_pool, and a dense layer.{}",
                                     formatShape(output),
                                     output.size() > 2 ? " To label every pixel, end it at the input's size." : "")});
        else if (output.back() == 1)
            problems.push_back({"loss", "With one output, cross_entropy is always 0. Give the model an output for each "
                                        "class, or use binary_cross_entropy."});
        std::ranges::copy(classWeightProblems(settings, output.back()), std::back_inserter(problems));
        return problems;
    }

    PackedLabels packLabels(const Batch& batch, const Shape& output) const override
    {
        requireLabelsFit(std::ssize(batch.classes) == batch.samples && allWithin(batch.classes, 0, output.back()));
        return {.values = std::vector<float>(batch.classes.begin(), batch.classes.end())};
    }

    void computeLoss(const LossCall& call) const override
    {
        call.backend.crossEntropy(call.smoothing, call.classWeights, call.logits, call.labels, call.results,
                                  call.gradient);
    }

    double chanceLoss(const LabelTotals& totals, double smoothing) const override
    {
        return totals.crossEntropy(smoothing);
    }

    std::unique_ptr<Meter> makeMeter(const Settings& settings) const override
    {
        return std::make_unique<ClassificationMeter>(static_cast<int>(settings.integer("top_k")));
    }

    std::vector<Prediction> decode(const BatchLogits& logits, const Settings& /*settings*/,
                                   const Rescore& /*rescore*/) const override
    {
        std::vector<Prediction> predictions(logits.batch.samples);
        for (int sample = 0; sample < logits.batch.samples; ++sample)
            predictions[sample] = predictClass(logits.of(sample));
        return predictions;
    }

    WordedPrediction word(const Prediction& prediction, const Vocabulary& vocabulary) const override
    {
        return {.label = vocabulary.className(prediction.labels.front())};
    }

    std::vector<std::string> names(const Shape& output, const Vocabulary& vocabulary) const override
    {
        std::vector<std::string> classes(std::max<std::int64_t>(elementCount(output), 2));
        for (int number = 0; number < std::ssize(classes); ++number)
            classes[number] = vocabulary.className(number);
        return classes;
    }

    void complete(ScoredSample& scored, const Batch& batch, int sample) const override
    {
        scored.predicted = {nearestClass(scored.outputs)};
        if (scored.outputs.size() == 1) // It decides between two classes.
            scored.outputs = {1 - scored.outputs.front(), scored.outputs.front()};
        if (scored.hasTruth)
            scored.truth = {batch.targets.empty() ? batch.classes[sample] : nearestClass(targetsOf(batch, sample))};
    }

    std::vector<Reading> readings(const ScoredSample& scored) const override
    {
        return {Reading{.truth = scored.truth.front(), .predicted = scored.predicted.front()}};
    }
};

} // namespace

const TaskType& classification()
{
    static const Classification task;
    return task;
}

} // namespace strata::tasks
