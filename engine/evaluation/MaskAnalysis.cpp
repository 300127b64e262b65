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
        if (tally.overlap(truth).actual > 0)
            scored.sample.truth.push_back(truth);
        for (int predicted = 0; predicted < tally.classes(); ++predicted) {
            if (const std::int64_t count = tally.count(truth, predicted); count > 0)
                scored.pixels.emplace_back(Reading{truth, predicted}, count);
        }
    }
    return scored;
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
    std::ranges::stable_sort(cases, std::greater(), [](const ScoredCase& scored) {
        return std::isnan(scored.sample.loss) ? HUGE_VALF : scored.sample.loss;
    });

    ErrorAnalysis result{.question = questionOf(model), .metrics = scores.metrics()};
    std::map<Reading, Confusion::Cell> cells;
    for (ScoredCase& scored : cases) {
        for (const auto& [reading, count] : scored.pixels) {
            cells[reading].count += count;
            cells[reading].samples.push_back(static_cast<int>(result.scoredSamples.size()));
        }
        result.scoredSamples.push_back(std::move(scored.sample));
    }
    result.baseline = baselineOf(inference.evaluator(), dataset, subset, scores.classes());
    result.confusion = confusionOf(result.question, std::move(cells));
    const Confusion& confusion = result.confusion;
    result.classes = classScores(confusion);
    result.rocs.resize(confusion.named.size());
    const std::vector<OutlineScore> outlines = scores.classes();
    for (const int label : confusion.named) {
        const auto found = std::ranges::find(outlines, label, &OutlineScore::label);
        result.outlines.push_back(found == outlines.end() ? OutlineScore{.label = label} : *found);
    }
    return result;
}

} // namespace strata
