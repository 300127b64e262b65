#include "evaluation/Inference.h"

#include "compute/Devices.h"
#include "core/Error.h"
#include "data/Inputs.h"
#include "evaluation/MaskPrediction.h"
#include "runs/loop/Baselines.h"
#include "runs/loop/Segmenter.h"
#include "runs/start/Lineage.h"

#include <algorithm>

namespace strata {
namespace {

/// "price", or for a series "sales +1", "sales +2" and so on.
std::vector<std::string> outputColumns(const Data& data)
{
    const Settings& options = data.train.options;
    std::vector<std::string> columns = options.texts("target_columns");
    if (columns.empty() && data.classes.empty() && options.has("label_column"))
        columns = {options.text("label_column")};
    if (!options.has("horizon"))
        return columns;
    std::vector<std::string> ahead;
    for (std::int64_t step = 1; step <= options.integer("horizon"); ++step) {
        for (const std::string& column : columns)
            ahead.push_back(fmt::format("{} +{}", column, step));
    }
    return ahead;
}

} // namespace

Vocabulary vocabularyOf(const Data& data)
{
    return {.classes = data.classes,
            .targetColumns = outputColumns(data),
            .spell = [&data](const std::vector<int>& characters) { return spell(data, characters); }};
}

std::vector<std::string> dataCaveats(const TrainedModel& model, const Dataset& dataset)
{
    std::vector<std::string> caveats = dataset.warnings();
    if (model.hasOwnData && dataset.hasChanged())
        caveats.emplace(caveats.begin(), "The data has changed since the run began, so scores may differ from the "
                                         "run's own. What it has trained on stays in its training split.");
    return caveats;
}

Split splitToScore(const Dataset& dataset, Split asked)
{
    const Split scored = asked == Split::Test && dataset.split(asked).empty() ? Split::Validation : asked;
    if (dataset.split(scored).empty())
        throw InputError("The run's data has no {} split. Give one as data.{}, or score the training split.",
                         scored == asked ? "validation" : "test or validation", splitName(asked));
    return scored;
}

Inference::Inference(const TrainedModel& model, const std::string& device, int threads)
    : m_model(model),
      m_backend(openBackend(device, {.threads = threads})),
      m_weights(*m_backend, model.plan),
      m_evaluator(m_weights, model.experiment.model, model.experiment.training)
{
    m_weights.restore(model.weights);
    m_backend->holdConstant(m_weights.all());
}

Evaluation Inference::evaluate(Split split, const Warn& warn, std::int64_t mostBatches)
{
    const Dataset dataset = openScoringData(m_model, split);
    std::ranges::for_each(dataCaveats(m_model, dataset), warn);
    return evaluate(dataset, split, warn, mostBatches);
}

Evaluation Inference::evaluate(const Dataset& dataset, Split split, const Warn& warn, std::int64_t mostBatches)
{
    const Split scored = splitToScore(dataset, split);
    SubsetScore score = scoreSubset(m_evaluator, dataset, dataset.split(scored),
                                    m_model.experiment.training.batchSize(), {.warn = warn}, mostBatches);
    if (score.samples == 0)
        throw InputError("No sample of the {} split can be read.", splitName(scored));
    Subset subset = dataset.split(scored);
    if (mostBatches < ceilDivide<std::int64_t>(subset.size(), m_model.experiment.training.batchSize()))
        subset.rows.resize(mostBatches * m_model.experiment.training.batchSize());
    Baseline baseline = baselineOf(m_evaluator, dataset, subset, score.outlines);
    return {.split = scored,
            .score = std::move(score),
            .baseline = std::move(baseline),
            .alsoTrainedOn = dataset.split(scored).alsoTrainedOn,
            .syntheticData = dataset.isSynthetic()};
}

void Inference::predict(const std::vector<std::filesystem::path>& inputs,
                        const std::function<void(const Answer&)>& answer, const Warn& unreadable, const Warn& warn,
                        const std::filesystem::path& masks)
{
    const Experiment& experiment = m_model.experiment;
    if (experiment.training.task(m_model.plan).takes(LabelKind::Masks))
        return predictMasks(inputs, answer, {.onUnreadable = unreadable, .onWarning = warn}, masks);
    if (!masks.empty())
        throw InputError("The model does not label pixels, so there are no masks to write to {}.", masks.string());
    decode(
        inputs,
        [&](Answer named, const Prediction& prediction) {
            Answer worded = answerOf(m_model, prediction);
            worded.input = std::move(named.input);
            worded.ids = std::move(named.ids);
            answer(worded);
        },
        unreadable, warn);
}

void Inference::decode(const std::vector<std::filesystem::path>& inputs,
                       const std::function<void(Answer named, const Prediction&)>& take, const Warn& unreadable,
                       const Warn& warn)
{
    const Experiment& experiment = m_model.experiment;
    std::vector<std::vector<RowId>> ids;
    const auto answerBatch = [&](const std::vector<std::string>& names, const Batch& batch) {
        const std::vector<Prediction> predictions = m_evaluator.predict(batch);
        for (std::size_t sample = 0; sample < predictions.size(); ++sample)
            take({.input = names[sample], .ids = std::move(ids[sample])}, predictions[sample]);
    };
    readInputs(inputs, experiment.data, experiment.model.input, experiment.training.batchSize(),
               {.onBatch = answerBatch,
                .onUnreadable = unreadable,
                .onIds = [&](const auto& next) { ids = next; },
                .onWarning = warn});
}

void Inference::predictMasks(const std::vector<std::filesystem::path>& inputs,
                             const std::function<void(const Answer&)>& answer, InputHandlers handlers,
                             const std::filesystem::path& masks)
{
    const Experiment& experiment = m_model.experiment;
    const Segmenter segmenter(m_evaluator, experiment.data, m_model.plan.output, experiment.training.batchSize());
    std::optional<MaskFolder> folder;
    if (!masks.empty())
        folder.emplace(masks, experiment, inputs);
    handlers.onCase = [&](const InputOrigin& origin, const data::MaskCase& sample) {
        std::filesystem::path file;
        try {
            file = folder ? folder->claim(origin) : file;
        } catch (const InputError& error) {
            return handlers.onUnreadable(error.what());
        }
        std::vector<PixelClass> classes;
        const MaskTally tally =
            segmenter.segment(sample, folder || !sample.geometry().sliceOffsets.empty() ? &classes : nullptr);
        Answer result = answerOf(m_model, tally.prediction());
        result.input = origin.name;
        result.ids = areasOf(tally, classes, sample, experiment);
        if (folder) {
            folder->write(file, origin, sample, classes);
            result.ids.insert(result.ids.begin(), {"mask", file.string()});
        }
        answer(result);
    };
    readInputs(inputs, experiment.data, experiment.model.input, 1, handlers);
}

} // namespace strata
