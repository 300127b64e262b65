#include "runs/start/StartingScale.h"

#include "core/Error.h"
#include "data/Survey.h"
#include "exchange/ModelMetadata.h"
#include "experiment/DataJson.h"
#include "experiment/InitPaths.h"
#include "network/Parameters.h"
#include "runs/store/OwnUnits.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace strata {
namespace {

namespace fs = std::filesystem;

/// The layer that it names goes by its path in the plan.
Metadata metadataOfStart(const fs::path& source, const Plan& plan, const Training& training)
{
    std::error_code absent;
    Metadata metadata = fs::is_directory(source, absent) ? Metadata{} : SafetensorsReader(source).metadata();
    if (const auto folded = metadata.find(targetScaleLayerKey); folded != metadata.end()) {
        const auto layer = std::ranges::find(plan.nodes, folded->second, [&](const PlannedLayer& node) {
            return storedName(node.path, training.settings.texts("init_paths"));
        });
        if (layer != plan.nodes.end())
            folded->second = layer->path;
    }
    return metadata;
}

/// The data that the weights were trained with. Those from elsewhere do not tell, and give the default.
Data dataOfStart(const fs::path& source, const Metadata& metadata)
{
    if (const std::optional<RunFolder> run = runOfWeights(source))
        return run->experiment().data;
    if (!metadata.contains(experimentKey))
        return {};
    Data data = parseExperiment(metadata.at(experimentKey), source).data;
    if (data.scale.type() == "auto") // The first release left "unit" out.
        data.scale = Settings(*findSchema(scaleCatalogue(), "unit"));
    if (metadata.contains(targetScaleKey)) {
        const Json json = parseJson(metadata.at(targetScaleKey), source.string());
        data.targetScale = readData(JsonNode(json, source.string())).targetScale;
    }
    return data;
}

void feedAsBefore(Data& data, const Data& before, int channels)
{
    const bool suitsChannels = before.scale.type() != "mean_std" || before.scale.numbers("mean").size() == 1 ||
                               std::ssize(before.scale.numbers("mean")) == channels;
    if (data.scale.type() == "auto" && suitsChannels)
        data.scale = before.scale;
    if (before.settings.has("white"))
        data.startingWhite = before.settings.number("white");
    if (!data.settings.has("spacing") && data.takesPatches())
        data.settings.set("spacing", before.settings.value("spacing"));
    // "stored" may only mean that the data before gave nothing to go by.
    for (const char* key : {"orientation", "direction"}) {
        if (!data.settings.has(key) && before.settings.has(key) && before.settings.text(key) != "stored")
            data.settings.set(key, before.settings.value(key));
    }
}

/// Whether the training source is a table with all the "feature_columns" that `inherited` adds to `given`.
bool findsFeatureColumns(const Data& inherited, const Data& given, const fs::path& folder)
try {
    const Survey survey = surveyTrainingData(inherited, folder);
    if (survey.format != "table")
        return false;
    // A table without a header names its columns by number. Those tell nothing about a table with headings, or about
    // one that has its label elsewhere.
    std::vector<std::string> numbered = inherited.train.options.texts("feature_columns");
    std::erase_if(numbered,
                  [](const std::string& name) { return name.find_first_not_of("0123456789") != std::string::npos; });
    const auto isColumn = [&](const std::string& name) { return std::ranges::count(survey.columns, name) > 0; };
    return numbered.empty() ||
           (std::ranges::all_of(numbered, isColumn) && surveyTrainingData(given, folder).classes == survey.classes);
} catch (const InputError&) {
    // A column is missing, or the source has a fault that opening it will name.
    return false;
}

/// The first layer and the scale expect a table's columns in the order, and with the encoding, that they were trained
/// on.
void encodeAsBefore(Data& data, const Data& before, const fs::path& folder)
{
    std::vector<std::string> columns(before.features.size());
    std::ranges::transform(before.features, columns.begin(), &Feature::column);
    if (columns.empty())
        columns = before.train.options.texts("feature_columns");
    const std::vector<std::string> chosen = data.train.options.texts("feature_columns");
    const bool choosesOthers = !chosen.empty() && !std::ranges::is_permutation(chosen, columns);
    if (columns.empty() || choosesOthers || !data.features.empty() || data.train.paths.empty())
        return;

    Data inherited = data;
    inherited.train.options.set("feature_columns", columns);
    inherited.features = before.features;
    if (findsFeatureColumns(inherited, data, folder))
        data = std::move(inherited);
}

} // namespace

Experiment withStartingScale(Experiment experiment)
{
    const Plan plan = analyse(experiment.model);
    if (!experiment.training.settings.has("init") || !plan.problems.empty() || plan.tensors.empty())
        return experiment;
    const fs::path source = experiment.resolve(experiment.training.settings.text("init"));
    const std::vector<std::string> loaded =
        matchWeights(plan, underPlannedNames(startingWeightShapes(source), plan, experiment.training)).loaded;
    const auto isLoaded = [&](const PlannedLayer& layer) {
        return std::ranges::any_of(layer.tensors, [&](const auto& tensor) {
            return std::ranges::find(loaded, plan.tensors[tensor.second].name) != loaded.end();
        });
    };
    const auto hasTensors = [](const PlannedLayer& layer) { return !layer.tensors.empty(); };
    const PlannedLayer& first = *std::ranges::find_if(plan.nodes, hasTensors);
    const PlannedLayer& last = *std::find_if(plan.nodes.rbegin(), plan.nodes.rend(), hasTensors);

    const Metadata metadata = metadataOfStart(source, plan, experiment.training);
    const Data before = dataOfStart(source, metadata);
    Data& data = experiment.data;
    if (isLoaded(first)) {
        feedAsBefore(data, before, plan.input.back());
        encodeAsBefore(data, before, experiment.folder);
    }
    if (experiment.training.task().traits.predictsQuantities && data.targetScale.type() == "auto" && isLoaded(last)) {
        const auto folded = metadata.find(targetScaleLayerKey);
        const bool staysInOwnUnits =
            folded != metadata.end() && folded->second == last.path && !canFoldInTargetScale(plan);
        data.targetScale = before.targetScale.type() == "mean_std" && !staysInOwnUnits
                               ? before.targetScale
                               : Settings(*findSchema(targetScaleCatalogue(), "none"));
    }
    return experiment;
}

Tensors loadScaledStartingWeights(const Experiment& experiment, const Plan& plan)
{
    const fs::path source = experiment.resolve(experiment.training.settings.text("init"));
    Tensors weights = underPlannedNames(loadStartingWeights(source), plan, experiment.training);
    unfoldTargetScale(weights, metadataOfStart(source, plan, experiment.training), plan, experiment.data);
    return weights;
}

} // namespace strata
