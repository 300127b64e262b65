#include "dataset/OpenData.h"

#include "core/Error.h"

namespace strata {

namespace {

Dataset openAsSurveyed(Experiment experiment, const Survey& survey, const Progress& progress)
{
    experiment.data.settings.set("fit", survey.fit);
    if (survey.ignored)
        experiment.data.settings.set("ignore", std::int64_t{*survey.ignored});
    return {experiment, roomyTaskOf(survey), progress};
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
    if (!data.survey || !data.survey->table.empty()) { // Its columns' roles depend on the group and the folds too.
        look(labelsPixels);
        if (!data.survey && labelsPixels) // It may be a classifier that has no head yet.
            look(false);
    }
    attempt([&] {
        plan.requireSound();
        if (!experiment.model.layers.empty() ||
            !data.survey) // The input of an empty model was not chosen for this data.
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

} // namespace strata
