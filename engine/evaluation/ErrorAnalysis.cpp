#include "evaluation/ErrorAnalysis.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/Loader.h"
#include "evaluation/Inference.h"
#include "evaluation/MaskAnalysis.h"
#include "runs/loop/Baselines.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace strata {
namespace {

/// 256 MiB of scores, which is 1,000 classes for 67,000 samples.
constexpr std::int64_t mostKeptScores = 1 << 26;
constexpr std::int64_t mostKeptNumbers = 100;

std::size_t outputsToKeep(const Question& question, std::int64_t samples)
{
    const std::int64_t affordable = std::max<std::int64_t>(mostKeptScores / std::max<std::int64_t>(samples, 1), 2);
    return question.task->traits.predictsQuantities ? std::min(affordable, mostKeptNumbers) : affordable;
}

void cutTo(std::size_t size, std::vector<float>& values)
{
    if (values.size() > size)
        values = std::vector(values.begin(), values.begin() + size);
}

/// One for each output that the samples have kept. It goes through their scores in the order in which they lie.
std::vector<RocTally> tallyRocs(const std::vector<ScoredSample>& scoredSamples, const Progress& progress)
{
    const std::int64_t outputs = std::ssize(scoredSamples.front().outputs);
    std::vector<std::vector<float>> positives(outputs);
    for (const ScoredSample& sample : scoredSamples) {
        for (const int label : sample.truth) {
            if (label >= 0 && label < outputs)
                positives[label].push_back(sample.outputs[label]);
        }
    }
    std::vector<RocTally> tallies(positives.begin(), positives.end());
    for (const ScoredSample& sample : scoredSamples) {
        report(progress, "Measuring each class", &sample - scoredSamples.data(), std::ssize(scoredSamples));
        auto label = sample.truth.begin();
        for (int output = 0; output < outputs; ++output) {
            if (label != sample.truth.end() && *label == output)
                ++label;
            else
                tallies[output].addNegative(sample.outputs[output]);
        }
    }
    return tallies;
}

OutputScore scoreOutput(const std::vector<ScoredSample>& scoredSamples, int output)
{
    const auto mean = [&](const auto& measure) {
        double sum = 0;
        for (const ScoredSample& scoredSample : scoredSamples)
            sum += measure(double{scoredSample.outputs[output]}, double{scoredSample.targets[output]});
        return sum / static_cast<double>(scoredSamples.size());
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

std::vector<double> ErrorAnalysis::lineErrors() const
{
    std::vector<double> all(scoredSamples.size());
    std::ranges::transform(scoredSamples, all.begin(), [](const ScoredSample& line) {
        return editDistance(line.truth, line.predicted) / std::max(static_cast<double>(line.truth.size()), 1.0);
    });
    std::ranges::sort(all);
    return all;
}

ErrorAnalysis analyseErrors(Question question, std::vector<ScoredSample> scoredSamples, const Progress& progress)
{
    std::ranges::stable_sort(scoredSamples, std::greater(), [](const ScoredSample& scoredSample) {
        return std::isnan(scoredSample.loss) ? HUGE_VALF : scoredSample.loss;
    });
    ErrorAnalysis result{.question = std::move(question), .scoredSamples = std::move(scoredSamples)};
    if (result.question.task->traits.predictsQuantities) {
        const std::int64_t outputs = std::ssize(result.scoredSamples.front().outputs);
        for (int output = 0; output < outputs; ++output) {
            report(progress, "Measuring each output", output, outputs);
            result.outputs.push_back(scoreOutput(result.scoredSamples, output));
        }
        return result;
    }
    result.confusion = confusionOf(result.question, result.scoredSamples);
    const Confusion& confusion = result.confusion;
    result.classes = classScores(confusion);
    const std::vector<RocTally> tallies = tallyRocs(result.scoredSamples, progress);
    for (const int output : confusion.named)
        result.rocs.push_back(output < std::ssize(tallies) ? tallies[output].curve() : std::nullopt);
    return result;
}

namespace {

/// Takes the series that the subset starts with.
Forecast forecastOf(const Dataset& dataset, const Subset& subset, const std::vector<ScoredSample>& scoredSamples)
{
    Forecast forecast{.series = dataset.windowOf(subset.rows.front())->series,
                      .targets = dataset.resolved().train.options.texts("target_columns")};
    for (int sample = 0; sample < std::ssize(scoredSamples); ++sample) {
        if (const SeriesWindow window = *dataset.windowOf(scoredSamples[sample].row); window.series == forecast.series)
            forecast.windows.push_back({window.step, sample});
    }
    std::ranges::sort(forecast.windows, {}, &Forecast::Window::step);
    const Forecast::Window first = forecast.windows.front();
    forecast.start = dataset.windowOf(scoredSamples[first.sample].row)->time;
    for (Forecast::Window& window : forecast.windows)
        window.step -= first.step;
    return forecast;
}

/// It has no samples if none can be read.
ErrorAnalysis analyseBatches(const TrainedModel& model, const Dataset& dataset, const Subset& subset,
                             const Progress& progress)
{
    const Question question = questionOf(model);
    const std::size_t kept = outputsToKeep(question, subset.size());
    Inference inference(model);
    Loader loader(dataset, subset, model.experiment.training.batchSize(), 0, WideLines::AsPredicted);

    std::vector<ScoredSample> scoredSamples;
    const auto keep = [&](const Batch& batch, const std::vector<Prediction>& predictions,
                          const std::vector<SampleScore>& scores) {
        for (int sample = 0; sample < batch.samples; ++sample) {
            ScoredSample& scoredSample =
                scoredSamples.emplace_back(scoredSampleOf(question, batch, sample, predictions[sample]));
            scoredSample.loss = scores[sample].loss;
            scoredSample.row = loader.rows()[sample];
            cutTo(kept, scoredSample.outputs);
            cutTo(kept, scoredSample.targets);
        }
    };
    const auto poll = [&] { report(progress, "Scoring samples", std::ssize(scoredSamples), subset.size()); };
    const Metrics metrics = inference.evaluator().score([&] { return loader.next(); }, poll, keep);
    if (scoredSamples.empty())
        return {};

    ErrorAnalysis result = analyseErrors(question, std::move(scoredSamples), progress);
    result.metrics = metrics;
    result.baseline = baselineOf(inference.evaluator(), dataset, subset);
    if (dataset.windowOf(subset.rows.front()))
        result.forecast = forecastOf(dataset, subset, result.scoredSamples);
    if (!question.task->takes(LabelKind::Texts) && question.names.size() > kept)
        result.warnings.push_back(fmt::format("Only the first {} outputs have curves.", formatCount(kept)));
    return result;
}

} // namespace

ErrorAnalysis analyseErrors(const TrainedModel& model, const Dataset& dataset, Split split, const Progress& progress)
{
    const Subset& subset = dataset.split(split);
    const auto analyse = dataset.task().type->takes(LabelKind::Masks) ? analyseMasks : analyseBatches;
    ErrorAnalysis result = analyse(model, dataset, subset, progress);
    if (result.scoredSamples.empty())
        throw InputError("No sample of the {} split can be read.", splitName(split));
    result.split = split;
    const std::vector<std::string> own = std::exchange(result.warnings, dataCaveats(model, dataset));
    // The data's own faults are among the run's messages already.
    for (const std::string& told : dataset.warnings())
        std::erase(result.warnings, told);
    if (subset.alsoTrainedOn > 0)
        result.warnings.push_back(describeOverlap(subset));
    if (const std::string metric = result.baseline.unbeatenIn(result.metrics); !metric.empty())
        result.warnings.push_back("The model does not beat its baseline. " +
                                  result.baseline.compare(metric, result.metrics.at(metric)));
    if (dataset.isSynthetic())
        result.warnings.emplace_back(syntheticDataNote);
    if (const std::int64_t lost = subset.size() - std::ssize(result.scoredSamples); lost > 0)
        result.warnings.push_back(
            fmt::format("{} could not be used. Check the data to see why.", counted(lost, "sample")));
    result.warnings.insert(result.warnings.end(), own.begin(), own.end());
    return result;
}

} // namespace strata
