#include "evaluation/MaskAnalysis.h"

#include "evaluation/Inference.h"
#include "runs/loop/Baselines.h"
#include "runs/loop/Segmenter.h"

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

struct ScoredCase {
    ScoredSample sample;
    std::vector<std::pair<Reading, std::int64_t>> pixels;
};

ScoredCase scoredCaseOf(std::uint32_t row, const MaskTally& tally)
{
    Prediction prediction = tally.prediction();
    ScoredCase scored{.sample = {.predicted = std::move(prediction.labels),
                                 .outputs = std::move(prediction.outputs),
                                 .confidence = prediction.confidence,
                                 .loss = static_cast<float>(tally.loss()),
                                 .row = row}};
    for (int truth = 0; truth < tally.classes(); ++truth) {
        const Overlap overlap = tally.overlap(truth);
        scored.sample.overlaps.push_back({overlap.actual, overlap.predicted, overlap.hits});
        if (overlap.actual > 0)
            scored.sample.truth.push_back(truth);
        for (int predicted = 0; predicted < tally.classes(); ++predicted) {
            if (const std::int64_t count = tally.count(truth, predicted); count > 0)
                scored.pixels.emplace_back(Reading{truth, predicted}, count);
        }
    }
    return scored;
}

ErrorAnalysis analysisOfCases(Question question, std::vector<ScoredCase> cases)
{
    std::ranges::stable_sort(cases, std::greater(), [](const ScoredCase& scored) {
        return std::isnan(scored.sample.loss) ? HUGE_VALF : scored.sample.loss;
    });
    ErrorAnalysis result{.question = std::move(question)};
    std::map<Reading, Confusion::Cell> cells;
    for (ScoredCase& scored : cases) {
        for (const auto& [reading, count] : scored.pixels) {
            cells[reading].count += count;
            cells[reading].samples.push_back(static_cast<int>(result.scoredSamples.size()));
        }
        result.scoredSamples.push_back(std::move(scored.sample));
    }
    result.confusion = confusionOf(result.question, std::move(cells));
    result.classes = classScores(result.confusion);
    result.rocs.resize(result.confusion.named.size());
    for (const int label : result.confusion.named) {
        OutlineScore& outline = result.outlines.emplace_back(OutlineScore{.label = label});
        for (const ScoredSample& sample : result.scoredSamples) {
            const auto [actual, predicted, hits] = sample.overlaps[label];
            outline.pooled = {outline.pooled.actual + actual, outline.pooled.predicted + predicted,
                              outline.pooled.hits + hits};
            if (actual + predicted > 0)
                outline.cases.push_back({actual, predicted, hits});
        }
    }
    return result;
}

} // namespace

ErrorAnalysis analyseMasks(const TrainedModel& model, const Dataset& dataset, const Subset& subset,
                           const Progress& progress)
{
    std::vector<ScoredCase> cases;
    Inference inference(model);
    const Segmenter segmenter(inference.evaluator(), dataset.resolved(), model.plan.output,
                              model.experiment.training.batchSize(),
                              [&] { report(progress, "Scoring samples", std::ssize(cases), subset.size()); });
    const MaskScores scores = segmenter.score(
        dataset, subset.rows, [](const std::string& /*fault*/) {},
        [&](std::uint32_t row, const MaskTally& tally) { cases.push_back(scoredCaseOf(row, tally)); });
    ErrorAnalysis result = analysisOfCases(questionOf(model), std::move(cases));
    result.metrics = scores.metrics();
    result.baseline = baselineOf(inference.evaluator(), dataset, subset, scores.classes());
    return result;
}

ErrorAnalysis pooledMasks(std::span<const ErrorAnalysis> parts)
{
    std::vector<ScoredCase> cases;
    for (const ErrorAnalysis& part : parts) {
        const std::size_t first = cases.size();
        for (const ScoredSample& sample : part.scoredSamples)
            cases.push_back({sample});
        for (const auto& [place, cell] : part.confusion.cells) {
            const Reading reading{part.confusion.named[place.truth], part.confusion.named[place.predicted]};
            for (const int sample : cell.samples) // Only the sum is known, and only that is needed.
                cases[first + sample].pixels.emplace_back(reading, sample == cell.samples.front() ? cell.count : 0);
        }
    }
    return analysisOfCases(parts.front().question, std::move(cases));
}

} // namespace strata
