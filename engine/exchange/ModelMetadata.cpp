#include "exchange/ModelMetadata.h"

#include "experiment/DataJson.h"
#include "settings/SettingsJson.h"

#include <nlohmann/json.hpp>

namespace strata {
namespace {

Settings readingOptions(Settings options)
{
    for (const Setting& setting : sourceSchema().settings) {
        if (setting.kind == SettingKind::Path)
            options.set(setting.key, {});
    }
    for (const char* key : {"where", "split", "synthetic", "count"})
        options.set(key, {});
    return options;
}

} // namespace

Experiment withoutFiles(Experiment experiment)
{
    experiment.data.train = experiment.data.validation = experiment.data.test = {};
    experiment.data.corrections.clear();
    experiment.data.watch.clear(); // Its filters may name patients.
    experiment.training.settings.set("init", {});
    experiment.training.settings.set("init_paths", {});
    return experiment;
}

std::string formatPreprocessing(const Data& data)
{
    const Json scale = writeData(data, Defaults::SpelledOut).value("scale", Json(data.scale.type()));
    Json steps{{"fit", data.settings.text("fit")}, {"scale", scale}};
    for (const char* key : {"white", "orientation", "spacing", "direction"}) {
        if (data.settings.has(key))
            steps[key] = writeValue(data.settings.value(key));
    }
    return formatJsonLine(steps);
}

Metadata metadataOf(const Experiment& experiment, std::int64_t step)
{
    Metadata metadata{{experimentKey, formatExperiment(withoutFiles(experiment))},
                      {"strata.step", std::to_string(step)},
                      {"strata.loss", experiment.training.settings.text("loss")},
                      {"strata.preprocessing", formatPreprocessing(experiment.data)}};
    if (!experiment.data.classes.empty())
        metadata["strata.classes"] = formatJsonLine(experiment.data.classes);
    if (!experiment.data.maskValues.empty())
        metadata["strata.mask_values"] =
            formatJsonLine(writeData(experiment.data, Defaults::LeftOut).at("mask_values"));
    if (!experiment.data.alphabet.empty())
        metadata["strata.alphabet"] = experiment.data.alphabet;
    if (!experiment.data.features.empty())
        metadata["strata.features"] = formatJsonLine(writeData(experiment.data, Defaults::LeftOut).at("features"));
    const Data reading{.train = {.options = readingOptions(experiment.data.train.options)}};
    if (reading != Data())
        metadata[readingKey] = formatJsonLine(writeData(reading, Defaults::LeftOut));
    return metadata;
}

Experiment experimentOf(const Metadata& metadata)
{
    Experiment experiment = withoutFiles(parseExperiment(metadata.at(experimentKey), experimentKey));
    if (metadata.contains(readingKey)) {
        const Json reading = parseJson(metadata.at(readingKey), readingKey);
        experiment.data.train.options = readingOptions(readData(JsonNode(reading, readingKey)).train.options);
    }
    // An export leaves out its scale only where that is "unit", and gives its targets in their own units.
    if (experiment.data.scale == Data().scale)
        experiment.data.scale = Settings(*findSchema(scaleCatalogue(), "unit"));
    experiment.data.targetScale = Settings(*findSchema(targetScaleCatalogue(), "none"));
    return experiment;
}

} // namespace strata
