#include "runs/start/StartingScale.h"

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
    std::error_code absent;
    const fs::path run =
        metadata.contains(checkpointKey) ? fs::weakly_canonical(source, absent).parent_path().parent_path() : source;
    if (isRunFolder(run))
        return RunFolder(run).experiment().data;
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
    // "stored" may only mean that the data before gave nothing to go by.
    for (const char* key : {"orientation", "direction"}) {
        if (!data.settings.has(key) && before.settings.has(key) && before.settings.text(key) != "stored")
            data.settings.set(key, before.settings.value(key));
    }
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
    if (isLoaded(first))
        feedAsBefore(data, before, plan.input.back());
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
