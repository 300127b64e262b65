#include "evaluation/ScoredSample.h"

#include "data/Inputs.h"
#include "evaluation/Inference.h"

#include <algorithm>
#include <span>

namespace strata {
namespace {

using Kind = Question::Kind;

Kind kindOf(const Experiment& experiment, std::int64_t outputs)
{
    switch (experiment.training.loss()) {
    case Loss::CrossEntropy: return Kind::Class;
    case Loss::BinaryCrossEntropy: return outputs == 1 ? Kind::Class : Kind::Labels;
    case Loss::MeanSquaredError: return experiment.data.classes.empty() ? Kind::Numbers : Kind::Class;
    case Loss::Ctc: break;
    }
    return Kind::Text;
}

std::vector<int> outputsThatAreOn(std::span<const float> targets)
{
    std::vector<int> on;
    for (int output = 0; output < std::ssize(targets); ++output) {
        if (targets[output] > 0.5F)
            on.push_back(output);
    }
    return on;
}

std::vector<Reading> compareLabels(const std::vector<int>& truth, const std::vector<int>& predicted)
{
    std::vector<Reading> readings;
    readings.reserve(truth.size());
    for (const int label : truth)
        readings.push_back({label, std::ranges::binary_search(predicted, label) ? label : Reading::nothing});
    for (const int label : predicted) {
        if (!std::ranges::binary_search(truth, label))
            readings.push_back({.predicted = label});
    }
    return readings;
}

} // namespace

Question questionOf(const TrainedModel& model)
{
    const Data& data = model.experiment.data;
    const auto outputs = static_cast<int>(elementCount(model.plan.output));
    Question question{.kind = kindOf(model.experiment, outputs)};
    if (question.kind == Kind::Text) {
        for (int character = 0; character < model.plan.output.back(); ++character)
            question.names.push_back(spell(data, {character}));
    } else if (question.kind == Kind::Class) {
        for (int output = 0; output < std::max(outputs, 2); ++output)
            question.names.push_back(className(data, output));
    } else {
        question.names = outputNames(data, outputs);
    }
    return question;
}

ScoredSample scoredSampleOf(const Question& question, const Batch& batch, int sample, const Prediction& prediction)
{
    ScoredSample scoredSample{.predicted = prediction.labels,
                    .outputs = prediction.outputs,
                    .hasTruth = !(batch.classes.empty() && batch.targets.empty() && batch.texts.empty()),
                    .confidence = prediction.confidence};
    const std::size_t width = batch.targets.size() / batch.samples;
    const std::span targets = std::span(batch.targets).subspan(sample * width, width);
    if (question.kind == Kind::Class) {
        scoredSample.predicted = {nearestClass(prediction.outputs)};
        if (scoredSample.outputs.size() == 1) // It decides between two classes.
            scoredSample.outputs = {1 - prediction.outputs.front(), prediction.outputs.front()};
    }
    if (!scoredSample.hasTruth)
        return scoredSample;
    switch (question.kind) {
    case Kind::Class: scoredSample.truth = {targets.empty() ? batch.classes[sample] : nearestClass(targets)}; break;
    case Kind::Labels: scoredSample.truth = outputsThatAreOn(targets); break;
    case Kind::Numbers: scoredSample.targets.assign(targets.begin(), targets.end()); break;
    case Kind::Text: scoredSample.truth = batch.texts[sample]; break;
    }
    return scoredSample;
}

std::vector<Reading> alignTexts(const std::vector<int>& truth, const std::vector<int>& predicted)
{
    // edits[t][p] turns the truth from t on into the prediction from p on.
    const int truthEnd = static_cast<int>(truth.size());
    const int predictedEnd = static_cast<int>(predicted.size());
    std::vector edits(truthEnd + 1, std::vector<int>(predictedEnd + 1));
    const auto ifPaired = [&](int t, int p) { return edits[t + 1][p + 1] + (truth[t] == predicted[p] ? 0 : 1); };
    for (int t = truthEnd; t >= 0; --t) {
        for (int p = predictedEnd; p >= 0; --p) {
            edits[t][p] = t == truthEnd || p == predictedEnd
                              ? truthEnd - t + predictedEnd - p
                              : std::min({ifPaired(t, p), edits[t + 1][p] + 1, edits[t][p + 1] + 1});
        }
    }

    std::vector<Reading> readings;
    for (int t = 0, p = 0; t < truthEnd || p < predictedEnd;) {
        if (t < truthEnd && p < predictedEnd && edits[t][p] == ifPaired(t, p))
            readings.push_back({truth[t++], predicted[p++]});
        else if (t < truthEnd && edits[t][p] == edits[t + 1][p] + 1)
            readings.push_back({.truth = truth[t++]});
        else
            readings.push_back({.predicted = predicted[p++]});
    }
    return readings;
}

std::vector<Reading> readingsOf(Question::Kind kind, const ScoredSample& scoredSample)
{
    switch (kind) {
    case Kind::Class: return {{scoredSample.truth.front(), scoredSample.predicted.front()}};
    case Kind::Labels: return compareLabels(scoredSample.truth, scoredSample.predicted);
    case Kind::Text: return alignTexts(scoredSample.truth, scoredSample.predicted);
    case Kind::Numbers: break;
    }
    return {};
}

} // namespace strata
