#include "training/Evaluator.h"

#include "network/Network.h"
#include "training/Decoding.h"
#include "training/LossFunction.h"

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

Prediction predictClass(std::span<const float> scores)
{
    const std::vector<double> probabilities = softmax(scores);
    const auto best = std::ranges::max_element(probabilities);
    return {.labels = {static_cast<int>(best - probabilities.begin())},
            .outputs = {probabilities.begin(), probabilities.end()},
            .confidence = *best};
}

Prediction predictEachOutput(std::span<const float> scores)
{
    Prediction prediction{.confidence = 1};
    for (int output = 0; output < std::ssize(scores); ++output) {
        const double probability = 1 / (1 + std::exp(-static_cast<double>(scores[output])));
        prediction.outputs.push_back(static_cast<float>(probability));
        *prediction.confidence *= std::max(probability, 1 - probability);
        if (scores[output] > 0)
            prediction.labels.push_back(output);
    }
    return prediction;
}

Prediction predictNumbers(std::span<const float> scores, const LabelCoding& coding)
{
    Prediction prediction{.outputs = std::vector<float>(scores.size())};
    for (std::size_t output = 0; output < scores.size(); ++output)
        prediction.outputs[output] = coding.inOwnUnits(scores[output], output);
    return prediction;
}

} // namespace

Recipe recipeFor(Mode mode, const Training& training)
{
    return {.batchStatistics = mode.batchStatistics,
            .dropoutSeed = mode.dropsAsAfter ? std::optional(training.seed()) : std::nullopt,
            .logits = training.takesLogits(),
            .fusions = training.settings.flag("rewrites")};
}

struct Evaluator::Parts {
    /// Leaves the batch's scores on the device, in the view that it returns, and in `scores`.
    View run(const Batch& batch, const std::function<void()>& betweenLayers)
    {
        if (!network || network->plan().input != batch.shape)
            network.emplace(*weights, planFor(batch.shape, model, *weights), recipeFor(mode, training));
        const View result = network->forward(batch.inputs, mode.dropsAsAfter.value_or(0), betweenLayers);
        scores.resize(result.size);
        weights->backend().download(result, scores);
        return result;
    }

    const Shape& output() const { return network->plan().output; }

    std::span<const float> scoresOf(const Batch& batch, int sample) const
    {
        const std::int64_t size = elementCount(output());
        const bool isText = training.loss() == Loss::Ctc;
        return std::span(scores).subspan(sample * size,
                                         isText ? stepsOf(batch, sample, output()) * output().back() : size);
    }

    /// A text's confidence is the sum over all the paths that spell it, which is what the loss works out.
    std::vector<Prediction> predictTexts(const Batch& batch, View onDevice)
    {
        const int beamWidth = static_cast<int>(training.settings.integer("beam_width"));
        Batch read{.samples = batch.samples, .shape = batch.shape, .widths = batch.widths};
        for (int sample = 0; sample < batch.samples; ++sample)
            read.texts.push_back(decodeText(scoresOf(batch, sample), output().back(), beamWidth));
        std::vector<Prediction> predictions;
        for (const SampleScore& result : loss.score(read, output(), onDevice)) {
            predictions.push_back({.labels = batch.coding.inReadingOrder(read.texts[predictions.size()]),
                                   .confidence = std::exp(-result.loss)});
        }
        return predictions;
    }

    std::vector<Prediction> predict(const Batch& batch, View onDevice)
    {
        const Loss kind = training.loss();
        if (kind == Loss::Ctc)
            return predictTexts(batch, onDevice);
        std::vector<Prediction> predictions;
        for (int sample = 0; sample < batch.samples; ++sample) {
            const std::span<const float> own = scoresOf(batch, sample);
            if (kind == Loss::MeanSquaredError)
                predictions.push_back(predictNumbers(own, batch.coding));
            else
                predictions.push_back(kind == Loss::CrossEntropy ? predictClass(own) : predictEachOutput(own));
        }
        return predictions;
    }

    Parameters* weights;
    Model model;
    Training training;
    Mode mode;
    LossFunction loss;
    std::optional<Network> network;
    std::vector<float> scores;
};

Evaluator::Evaluator(Parameters& weights, const Model& model, const Training& training, Mode mode)
    : m_parts(
          std::make_unique<Parts>(Parts{&weights, model, training, mode, LossFunction(weights.backend(), training)}))
{
    requireSound(training, analyse(model));
}

Evaluator::~Evaluator() = default;

std::vector<Prediction> Evaluator::predict(const Batch& batch)
{
    return m_parts->predict(batch, m_parts->run(batch, {}));
}

Metrics Evaluator::score(const std::function<const Batch*()>& next, const std::function<void()>& betweenLayers,
                         const OnBatch& onBatch)
{
    Parts& parts = *m_parts;
    Tally tally(parts.training);
    while (const Batch* batch = next()) {
        const View onDevice = parts.run(*batch, betweenLayers);
        const std::vector<Prediction> predictions =
            onBatch ? parts.predict(*batch, onDevice) : std::vector<Prediction>();
        const std::vector<SampleScore>& results = parts.loss.score(*batch, parts.output(), onDevice);
        for (int sample = 0; sample < batch->samples; ++sample)
            tally.add(*batch, sample, parts.scoresOf(*batch, sample), parts.output().back(), results[sample]);
        if (onBatch)
            onBatch(*batch, predictions, results);
    }
    return tally.metrics();
}

} // namespace strata
