#include "inspect/ViewerSources.h"

#include "evaluation/MaskPrediction.h"
#include "inspect/PredictionText.h"
#include "viewer/InputViews.h"

namespace strata {
namespace {

bool labelsPixels(const TrainedModel& model)
{
    return !model.experiment.data.maskValues.empty();
}

/// The mean over the classes that are there or were predicted, but for the background.
QString diceText(const ViewedSample& sample)
{
    const MaskLegend legend(sample.resolved);
    std::vector<Overlap> overlaps(sample.resolved.maskValues.size());
    for (std::size_t cell = 0; cell < sample.prediction.size(); ++cell) {
        if (const PixelClass truth = sample.original.mask[cell]; truth != ignoredPixel) {
            ++overlaps[truth].actual;
            ++overlaps[sample.prediction[cell]].predicted;
            overlaps[truth].hits += truth == sample.prediction[cell] ? 1 : 0;
        }
    }
    double sum = 0;
    int classes = 0;
    for (PixelClass label = 0; const Overlap& overlap : overlaps) {
        if (legend.colourOf(label++) != 0 && overlap.dice()) {
            sum += *overlap.dice();
            ++classes;
        }
    }
    return classes > 0 ? SampleViewer::tr("Dice %1").arg(sum / classes, 0, 'f', 3) : QString();
}

} // namespace

ViewerSource viewerSourceOf(std::shared_ptr<const TrainedModel> model, std::shared_ptr<const ScoredSplit> scored,
                            std::vector<std::uint32_t> rows)
{
    ViewerSource source{.count = static_cast<int>(rows.size()), .owner = model->experiment};
    source.read = [model = std::move(model), scored = std::move(scored),
                   rows = std::move(rows)](int index, const Progress& progress) {
        ViewedSample sample =
            viewedSample(scored->dataset, rows[index], QString::fromStdString(scored->dataset.labelOf(rows[index])));
        const std::vector<ScoredSample>& all = scored->analysis.scoredSamples;
        if (labelsPixels(*model)) {
            sample.prediction = predictMask(*scored->modelOf(rows[index], model),
                                            scored->datasetOf(rows[index]).readCase(rows[index]), progress);
            sample.caption = diceText(sample);
        } else if (const auto found = std::ranges::find(all, rows[index], &ScoredSample::row); found != all.end()) {
            const PredictionText text(scored->analysis.question, *found);
            sample.caption = SampleViewer::tr("truth: %1 · prediction: %2").arg(text.truth.text, text.prediction.text);
        }
        return sample;
    };
    return source;
}

ViewerSource viewerSourceOf(std::shared_ptr<const TrainedModel> model, const std::vector<std::filesystem::path>& paths)
{
    std::vector<ListedInput> listed = listInputs(*model, paths);
    ViewerSource source{.count = static_cast<int>(listed.size())};
    source.read = [model = std::move(model), listed = std::move(listed)](int index, const Progress& progress) {
        return viewedInput(*model, listed[index], progress);
    };
    return source;
}

} // namespace strata
