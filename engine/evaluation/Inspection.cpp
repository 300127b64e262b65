#include "evaluation/Inspection.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/Loader.h"
#include "evaluation/Inference.h"

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

using Kind = Question::Kind;

/// 256 MiB of scores, which is 1,000 classes for 67,000 samples.
constexpr std::int64_t mostKeptScores = 1 << 26;
constexpr std::int64_t mostKeptNumbers = 100;

std::size_t outputsToKeep(const Question& question, std::int64_t samples)
{
    const std::int64_t affordable = std::max<std::int64_t>(mostKeptScores / std::max<std::int64_t>(samples, 1), 2);
    return question.kind == Kind::Numbers ? std::min(affordable, mostKeptNumbers) : affordable;
}

void cutTo(std::size_t size, std::vector<float>& values)
{
    if (values.size() > size)
        values = std::vector(values.begin(), values.begin() + size);
}

std::optional<Roc> rocOfOutput(const std::vector<Verdict>& verdicts, int output)
{
    if (output >= std::ssize(verdicts.front().outputs))
        return std::nullopt;
    std::vector<Roc::Sample> samples(verdicts.size());
    std::ranges::transform(verdicts, samples.begin(), [&](const Verdict& verdict) {
        return Roc::Sample{verdict.outputs[output], std::ranges::binary_search(verdict.truth, output)};
    });
    return rocOf(std::move(samples));
}

OutputScore scoreOutput(const std::vector<Verdict>& verdicts, int output)
{
    const auto mean = [&](const auto& measure) {
        double sum = 0;
        for (const Verdict& verdict : verdicts)
            sum += measure(double{verdict.outputs[output]}, double{verdict.targets[output]});
        return sum / static_cast<double>(verdicts.size());
    };
    const double centre = mean([](double, double truth) { return truth; });
    const double variance = mean([&](double, double truth) { return std::pow(truth - centre, 2); });
    const double squared = mean([](double predicted, double truth) { return std::pow(predicted - truth, 2); });
    return {.meanAbsoluteError = mean([](double predicted, double truth) { return std::abs(predicted - truth); }),
            .rootMeanSquareError = std::sqrt(squared),
            .bias = mean([](double predicted, double truth) { return predicted - truth; }),
            .explained = variance > 0 ? std::optional(1 - squared / variance) : std::nullopt};
}

} // namespace

std::vector<double> Inspection::errors(int output) const
{
    std::vector<double> all;
    for (const Verdict& verdict : verdicts) {
        const double error = question.kind == Kind::Text
                                 ? editDistance(verdict.truth, verdict.predicted) /
                                       std::max(static_cast<double>(verdict.truth.size()), 1.0)
                                 : std::abs(double{verdict.outputs[output]} - verdict.targets[output]);
        if (std::isfinite(error))
            all.push_back(error);
    }
    std::ranges::sort(all);
    return all;
}

Inspection inspect(Question question, std::vector<Verdict> verdicts, const Progress& progress)
{
    std::ranges::stable_sort(verdicts, std::greater(), [](const Verdict& verdict) {
        return std::isnan(verdict.loss) ? HUGE_VALF : verdict.loss;
    });
    Inspection result{.question = std::move(question), .verdicts = std::move(verdicts)};
    if (result.question.kind == Kind::Numbers) {
        const std::int64_t outputs = std::ssize(result.verdicts.front().outputs);
        for (int output = 0; output < outputs; ++output) {
            report(progress, "Measuring each output", output, outputs);
            result.confusions.push_back(binnedConfusion(result.verdicts, output));
            result.outputs.push_back(scoreOutput(result.verdicts, output));
        }
        return result;
    }
    const Confusion& confusion = result.confusions.emplace_back(confusionOf(result.question, result.verdicts));
    result.classes = classScores(confusion);
    for (const int output : confusion.named) {
        report(progress, "Measuring each class", std::ssize(result.rocs), std::ssize(confusion.named));
        result.rocs.push_back(rocOfOutput(result.verdicts, output));
    }
    return result;
}

Inspection inspect(const TrainedModel& model, const Dataset& dataset, Split split, const Progress& progress)
{
    const Subset& subset = dataset.split(split);
    const Question question = questionOf(model);
    const std::size_t kept = outputsToKeep(question, subset.size());
    Inference inference(model);
    Loader loader(dataset, subset, model.experiment.training.batchSize(), 0, WideLines::AsPredicted);

    std::vector<Verdict> verdicts;
    const auto keep = [&](const Batch& batch, const std::vector<Prediction>& predictions,
                          const std::vector<SampleScore>& scores) {
        for (int sample = 0; sample < batch.samples; ++sample) {
            Verdict& verdict = verdicts.emplace_back(verdictOf(question, batch, sample, predictions[sample]));
            verdict.loss = scores[sample].loss;
            verdict.row = loader.rows()[sample];
            cutTo(kept, verdict.outputs);
            cutTo(kept, verdict.targets);
        }
    };
    const auto poll = [&] { report(progress, "Scoring samples", std::ssize(verdicts), subset.size()); };
    const Metrics metrics = inference.evaluator().score([&] { return loader.next(); }, poll, keep);
    if (verdicts.empty())
        throw InputError("No sample of the {} split can be read.", splitName(split));

    Inspection result = inspect(question, std::move(verdicts), progress);
    result.split = split;
    result.metrics = metrics;
    result.warnings = dataCaveats(model, dataset);
    // The data's own faults are among the run's messages already.
    for (const std::string& told : dataset.warnings())
        std::erase(result.warnings, told);
    if (subset.alsoTrainedOn > 0)
        result.warnings.push_back(describeOverlap(subset));
    if (dataset.isSynthetic())
        result.warnings.emplace_back(syntheticDataNote);
    if (const std::int64_t lost = subset.size() - std::ssize(result.verdicts); lost > 0)
        result.warnings.push_back(
            fmt::format("{} could not be used. Check the data to see why.", counted(lost, "sample")));
    if (question.kind != Kind::Text && question.names.size() > kept)
        result.warnings.push_back(fmt::format("Only the first {} outputs have curves.", formatCount(kept)));
    return result;
}

} // namespace strata
