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
namespace {

/// As much of a text as CTC can give in so many steps.
std::vector<int> spellablePart(std::vector<int> text, int steps)
{
    std::erase(text, unknownCharacter);
    text.resize(std::min<std::size_t>(text.size(), steps));
    while (stepsNeeded(text) > steps)
        text.pop_back();
    return text;
}

/// Decodes the steps that a line covers, and gives its characters in the order in which they are drawn.
std::vector<int> readLine(const BatchLogits& logits, int sample, int beamWidth)
{
    const int classes = logits.output.back();
    const std::size_t steps = stepsOf(logits.batch, sample, logits.output);
    return decodeText(logits.of(sample).first(steps * classes), classes, beamWidth);
}

class TranscriptionMeter final : public Meter {
public:
    explicit TranscriptionMeter(int beamWidth) : m_beamWidth(beamWidth) {}

private:
    void addSample(const BatchLogits& logits, int sample, const SampleScore& /*result*/) override
    {
        const std::vector<int> text = logits.batch.coding.inReadingOrder(readLine(logits, sample, m_beamWidth));
        const std::vector<int>& truth = logits.batch.texts[sample];
        addToMean("accuracy", text == truth ? 1 : 0);
        m_edits += editDistance(text, truth);
        m_characters += std::ssize(truth);
    }

    Metrics pooled() const override
    {
        return {{"cer", static_cast<double>(m_edits) / static_cast<double>(std::max<std::int64_t>(m_characters, 1))}};
    }

    int m_beamWidth;
    std::int64_t m_characters = 0;
    std::int64_t m_edits = 0;
};

/// Each sample is a line of text, which is read by connectionist temporal classification.
class Transcription final : public TaskType {
public:
    Transcription()
        : TaskType({.loss = "ctc",
                    .help = "for text",
                    .labels = LabelKind::Texts,
                    .activation = "softmax",
                    .settings = {"beam_width"},
                    .mainMetric = "cer",
                    .hasHeadPerStep = true,
                    // A healthy model reads nothing but blanks for hundreds of steps.
                    .stepsAtChance = 2000})
    {
    }

    std::vector<TrainingProblem> check(const Shape& output, const Settings& /*settings*/) const override
    {
        if (output.size() == 2 && output.back() >= 2)
            return {};
        return {TrainingProblem{"loss", fmt::format("ctc needs a sequence of scores, steps×(characters + 1), but the "
                                                    "model gives {}.",
                                                    formatShape(output))}};
    }

    /// A character that is unknown, or past what the steps can spell, costs as much as a blind guess.
    PackedLabels packLabels(const Batch& batch, const Shape& output) const override
    {
        requireLabelsFit(std::ssize(batch.texts) == batch.samples);
        const std::int64_t rowSize = ctcLabelHeader + output.front();
        PackedLabels packed{.values = std::vector<float>(batch.samples * rowSize),
                            .extraLosses = std::vector<float>(batch.samples)};
        for (int sample = 0; sample < batch.samples; ++sample) {
            const int steps = stepsOf(batch, sample, output);
            const std::vector<int> text = spellablePart(batch.coding.inDrawnOrder(batch.texts[sample]), steps);
            requireLabelsFit(allWithin(text, 1, output.back()));
            const auto unspellable = static_cast<int>(batch.texts[sample].size() - text.size());
            packed.extraLosses[sample] = static_cast<float>(unspellable * std::log(output.back()));
            const auto row = packed.values.begin() + sample * rowSize;
            row[0] = static_cast<float>(steps);
            row[1] = static_cast<float>(text.size());
            std::ranges::copy(text, row + ctcLabelHeader);
        }
        return packed;
    }

    void computeLoss(const LossCall& call) const override
    {
        call.backend.ctc({call.output.front(), call.output.back()}, call.logits, call.labels, call.results,
                         call.gradient);
    }

    double chanceLoss(const LabelTotals& totals, double smoothing) const override
    {
        return totals.crossEntropy(smoothing);
    }

    std::unique_ptr<Meter> makeMeter(const Settings& settings) const override
    {
        return std::make_unique<TranscriptionMeter>(static_cast<int>(settings.integer("beam_width")));
    }

    /// A text's confidence is the sum over all the paths that spell it, which is what the loss works out.
    std::vector<Prediction> decode(const BatchLogits& logits, const Settings& settings,
                                   const Rescore& rescore) const override
    {
        const Batch& batch = logits.batch;
        const auto beamWidth = static_cast<int>(settings.integer("beam_width"));
        Batch decoded{.samples = batch.samples, .shape = batch.shape, .widths = batch.widths};
        for (int sample = 0; sample < batch.samples; ++sample)
            decoded.texts.push_back(readLine(logits, sample, beamWidth));
        const std::vector<SampleScore> results = rescore(decoded);
        std::vector<Prediction> predictions(batch.samples);
        for (int sample = 0; sample < batch.samples; ++sample) {
            predictions[sample] = {.labels = batch.coding.inReadingOrder(decoded.texts[sample]),
                                   .confidence = std::exp(-results[sample].loss)};
        }
        return predictions;
    }

    WordedPrediction word(const Prediction& prediction, const Vocabulary& vocabulary) const override
    {
        return {.label = vocabulary.spell(prediction.labels)};
    }

    std::vector<std::string> names(const Shape& output, const Vocabulary& vocabulary) const override
    {
        std::vector<std::string> characters(output.back());
        for (int character = 0; character < output.back(); ++character)
            characters[character] = vocabulary.spell({character});
        return characters;
    }

    void complete(ScoredSample& scored, const Batch& batch, int sample) const override
    {
        if (scored.hasTruth)
            scored.truth = batch.texts[sample];
    }

    std::vector<Reading> readings(const ScoredSample& scored) const override
    {
        return alignTexts(scored.truth, scored.predicted);
    }
};

} // namespace

const TaskType& transcription()
{
    static const Transcription task;
    return task;
}

} // namespace strata::tasks
