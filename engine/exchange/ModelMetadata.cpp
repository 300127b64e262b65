#include "exchange/ModelMetadata.h"

#include "experiment/DataJson.h"
#include "settings/SettingsJson.h"

#include <nlohmann/json.hpp>

namespace strata {

Experiment withoutFiles(Experiment experiment)
{
    experiment.data.train = experiment.data.validation = experiment.data.test = {};
    experiment.data.corrections.clear();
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
    return metadata;
}

} // namespace strata
