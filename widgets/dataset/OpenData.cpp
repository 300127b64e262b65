#include "dataset/OpenData.h"

#include "core/Error.h"
#include "graph/Edits.h"

#include <QList>

#include <algorithm>

namespace strata {

namespace {

/// Enough for the labels of every split, which may be more than the training source has.
int outputsFor(const OpenData& data)
{
    const int surveyed = data.survey->task.output.back();
    if (!data.dataset || data.survey->labels == LabelKind::Numbers)
        return surveyed;
    const Data& resolved = data.dataset->resolved();
    if (data.survey->labels == LabelKind::Classes)
        return std::max(surveyed, static_cast<int>(resolved.classes.size()));
    return std::max(surveyed, 1 + static_cast<int>(QString::fromStdString(resolved.alphabet).toUcs4().size()));
}

/// Has outputs to spare, as the other splits may bring labels that the survey did not see.
Dataset openAsSurveyed(Experiment experiment, const Survey& survey, const Progress& progress)
{
    Task task = survey.task;
    if (survey.labels != LabelKind::Numbers && survey.labels != LabelKind::Masks && !task.type->traits.predictsFlags)
        task.output.back() = 2 * task.output.back() + 1000;
    experiment.data.settings.set("fit", survey.fit);
    return {experiment, task, progress};
}

/// A model that labels every pixel keeps its own size, and only needs an output for each class.
Experiment fittedToMasks(Experiment experiment, const OpenData& data)
{
    Layers& layers = experiment.model.layers;
    const std::int64_t classes = data.survey->task.output.back();
    if (!data.error.isEmpty() && !layers.empty() && layers.back().type() == "conv" &&
        layers.back().settings.integer("filters") < classes)
        layers.back().settings.set("filters", classes);
    return experiment;
}

} // namespace

OpenData openData(const Experiment& experiment, const std::optional<Survey>& survey, const Progress& progress)
{
    OpenData data{.survey = survey};
    const auto attempt = [&](const std::function<void()>& step) {
        try {
            step();
        } catch (const InputError& error) {
            data.error = QString::fromUtf8(error.what());
        }
    };
    const Plan plan = analyse(experiment.model);
    const bool labelsPixels = experiment.training.task(plan).takes(LabelKind::Masks);
    const auto look = [&](bool expectsMasks) {
        attempt([&] { data.survey = surveyTrainingData(experiment.data, experiment.folder, progress, expectsMasks); });
    };
    if (survey && labelsPixels != (survey->labels == LabelKind::Masks))
        data.survey.reset();
    if (!data.survey || data.survey->format == "table") { // Its width depends on the group and the folds too.
        look(labelsPixels);
        if (!data.survey && labelsPixels) // It may be a classifier that has no head yet.
            look(false);
    }
    attempt([&] {
        plan.requireSound();
        data.dataset.emplace(experiment, plan, progress);
    });
    if (!data.dataset && data.survey)
        attempt([&] { data.dataset = openAsSurveyed(experiment, *data.survey, progress); });
    for (std::size_t at = 0; data.dataset && at < allSplits.size(); ++at)
        data.classCounts[at] = data.dataset->classCounts(data.dataset->split(allSplits[at]));
    return data;
}

DataRequest::DataRequest(const Experiment& experiment, const Plan& plan)
    : data(experiment.data),
      folder(experiment.folder),
      task{.input = plan.input, .output = plan.output, .type = &experiment.training.task(plan)},
      seed(experiment.training.seed())
{
    data.augment.clear();
}

Data withoutSources(const Experiment& experiment)
{
    const Data& old = experiment.data;
    Data data{.augment = old.augment};
    data.settings.set("fit", old.settings.value("fit"));
    // A mean, a window or an orientation suited the old data. Only starting weights still need it.
    const bool hasWeights = experiment.training.settings.has("init");
    for (Settings Data::* scale : {&Data::scale, &Data::targetScale}) {
        if ((old.*scale).schema().settings.empty() || hasWeights)
            data.*scale = old.*scale;
    }
    if (hasWeights)
        data.settings.set("orientation", old.settings.value("orientation"));
    return data;
}

Experiment withTrainingData(Experiment experiment, const std::vector<std::filesystem::path>& paths)
{
    Data data = withoutSources(experiment);
    for (const std::filesystem::path& path : paths) {
        const std::filesystem::path relative = path.lexically_relative(experiment.folder);
        data.train.paths.push_back((relative.empty() || *relative.begin() == ".." ? path : relative).string());
    }
    experiment.data = std::move(data);
    // A template's description ends by naming the data that it comes with.
    if (const std::size_t at = experiment.description.rfind(" Here on "); at != std::string::npos)
        experiment.description.erase(at);
    return experiment;
}

Experiment fittedTo(Experiment experiment, const OpenData& data)
{
    if (data.survey->labels == LabelKind::Masks)
        return fittedToMasks(std::move(experiment), data);
    const Task& task = data.survey->task;
    // Starting weights suit the input that they were trained on, so then the samples are fitted to the model instead.
    const bool keepsInput = experiment.training.settings.has("init") && task.input.size() > 2 &&
                            task.input.size() == experiment.model.input.size();
    const Shape input = keepsInput ? experiment.model.input : task.input;
    experiment.model = fitModel(experiment.model, input, outputsFor(data), task.type->traits.hasHeadPerStep);
    experiment.training.settings.set("loss", task.type->traits.loss);
    experiment.data.settings.set("fit", data.survey->fit);
    return experiment;
}

} // namespace strata
