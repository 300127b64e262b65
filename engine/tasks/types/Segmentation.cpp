#include "core/Text.h"
#include "tasks/Catalogue.h"
#include "tasks/Loss.h"
#include "tasks/MaskScores.h"
#include "tasks/ScoredSample.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace strata::tasks {
namespace {

/// Empty for a batch to predict.
std::span<const PixelClass> maskOf(const Batch& batch, int sample)
{
    const std::size_t pixels = batch.masks.size() / batch.samples;
    return std::span(batch.masks).subspan(sample * pixels, pixels);
}

MaskTally tallyOf(const TaskType& task, const Settings& settings, const BatchLogits& logits, int sample)
{
    const int outputs = logits.output.back();
    const std::span<const float> own = logits.of(sample);
    const std::span<const PixelClass> truth = maskOf(logits.batch, sample);
    MaskTally tally(task, settings, outputs, outputs);
    for (std::size_t pixel = 0; pixel < own.size() / outputs; ++pixel)
        tally.add(&own[pixel * outputs], truth.empty() ? ignoredPixel : truth[pixel]);
    return tally;
}

/// It scores batches as the network is fed them. A split is scored at its masks' own size, by a Segmenter.
class SegmentationMeter final : public Meter {
public:
    SegmentationMeter(const TaskType& task, Settings settings) : m_task(task), m_settings(std::move(settings)) {}

private:
    void addSample(const BatchLogits& logits, int sample, const SampleScore& /*result*/) override
    {
        m_scores.add(tallyOf(m_task, m_settings, logits, sample));
    }

    Metrics pooled() const override { return m_scores.metrics(); }

    const TaskType& m_task;
    Settings m_settings;
    MaskScores m_scores;
};

/// Each pixel is of one class.
class Segmentation final : public TaskType {
public:
    Segmentation(std::string loss, bool addsDice)
        : TaskType({.loss = std::move(loss),
                    .help = "for masks",
                    .labels = LabelKind::Masks,
                    .activation = "softmax",
                    .settings = {"class_weights", "label_smoothing"},
                    .mainMetric = "dice",
                    .countsCorrect = true,
                    .addsDice = addsDice})
    {
    }

    std::vector<TrainingProblem> check(const Shape& output, const Settings& settings) const override
    {
        constexpr int mostClasses = 1024;
        if (output.size() < 3) {
            return {{"loss", fmt::format("{} needs a score for each class at each pixel, but the model gives {}. For "
                                         "one class a sample, choose cross_entropy.",
                                         traits.loss, formatShape(output))}};
        }
        if (output.back() < 2 || output.back() > mostClasses) {
            return {{"loss", fmt::format("Masks take from 2 to {} outputs at each pixel, one for each class with the "
                                         "background, but the model has {}.",
                                         formatCount(mostClasses), formatCount(output.back()))}};
        }
        return classWeightProblems(settings, output.back());
    }

    PackedLabels packLabels(const Batch& batch, const Shape& output) const override
    {
        requireLabelsFit(std::ssize(batch.masks) * output.back() == batch.samples * elementCount(output) &&
                         std::ranges::max(batch.masks) < output.back());
        return {.values = std::vector<float>(batch.masks.begin(), batch.masks.end())};
    }

    void computeLoss(const LossCall& call) const override
    {
        const Grid grid{elementCount(call.output) / call.output.back(), call.output.back()};
        call.backend.pixelLoss({grid, call.smoothing, traits.addsDice}, call.classWeights, call.logits, call.labels,
                               call.results, call.gradient);
    }

    /// A class that is guessed by its share has that share for its Dice, and the shares add up to 1.
    double chanceLoss(const LabelTotals& totals, double smoothing) const override
    {
        return totals.crossEntropy(smoothing) + (traits.addsDice ? 1 - 1 / static_cast<double>(totals.sums.size()) : 0);
    }

    std::unique_ptr<Meter> makeMeter(const Settings& settings) const override
    {
        return std::make_unique<SegmentationMeter>(*this, settings);
    }

    std::vector<Prediction> decode(const BatchLogits& logits, const Settings& settings,
                                   const Rescore& /*rescore*/) const override
    {
        std::vector<Prediction> predictions(logits.batch.samples);
        for (int sample = 0; sample < logits.batch.samples; ++sample)
            predictions[sample] = tallyOf(*this, settings, logits, sample).prediction();
        return predictions;
    }

    WordedPrediction word(const Prediction& prediction, const Vocabulary& vocabulary) const override
    {
        std::vector<std::string> found;
        found.reserve(prediction.labels.size());
        for (const int label : prediction.labels)
            found.push_back(vocabulary.className(label));
        return {.label = fmt::format("{}", fmt::join(found, ";"))};
    }

    std::vector<std::string> names(const Shape& output, const Vocabulary& vocabulary) const override
    {
        return vocabulary.outputNames(output.back());
    }

    void complete(ScoredSample& scored, const Batch& batch, int sample) const override
    {
        const std::span<const PixelClass> mask = maskOf(batch, sample);
        std::set<int> present(mask.begin(), mask.end());
        present.erase(ignoredPixel);
        scored.truth.assign(present.begin(), present.end());
    }

    /// The classes that a sample has, beside those that were found in it, are as several labels.
    std::vector<Reading> readings(const ScoredSample& scored) const override
    {
        return taskWithLoss("binary_cross_entropy").readings(scored);
    }
};

} // namespace

const TaskType& segmentation()
{
    static const Segmentation task("cross_entropy", false);
    return task;
}

const TaskType& diceSegmentation()
{
    static const Segmentation task("dice_cross_entropy", true);
    return task;
}

} // namespace strata::tasks
