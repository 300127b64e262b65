#include "experiment/TrainingJson.h"

#include "settings/SettingsJson.h"

#include <nlohmann/json.hpp>

namespace strata {
namespace {

Settings readSchedule(const JsonNode& node)
{
    if (!node.json().is_object()) {
        const Schema& constant = *findSchema(scheduleCatalogue(), "constant");
        return Settings(constant).set("value", readValue(node, *constant.find("value")));
    }
    const Schema& schema = readType(node.at("type"), scheduleCatalogue());
    // Any schedule may name a unit. One that goes by the share of the run is the same in either.
    if (const std::optional<JsonNode> unit = node.find("unit"))
        unit->choice({"step", "epoch"});
    return schema.find("unit") ? readSettings(node, schema, {"type"}) : readSettings(node, schema, {"type", "unit"});
}

} // namespace

Training readTraining(const JsonNode& node)
{
    Training training{.settings = readSettings(node, trainingSchema(), {"optimizer", "learning_rate", "conventions"})};
    if (const std::optional<JsonNode> conventions = node.find("conventions"))
        training.hasFormat1Conventions = conventions->integer({.low = 1, .high = 2}) == 1;
    if (const std::optional<JsonNode> optimizer = node.find("optimizer"))
        training.optimizer = readTyped(*optimizer, optimizerCatalogue());
    if (const std::optional<JsonNode> rate = node.find("learning_rate"))
        training.learningRate = readSchedule(*rate);
    return training;
}

Json writeTraining(const Training& training, Defaults defaults)
{
    const Training standard;
    const bool everything = defaults == Defaults::SpelledOut;
    Json object = Json::object();
    if (training.hasFormat1Conventions)
        object["conventions"] = 1;
    if (everything || training.optimizer != standard.optimizer)
        object["optimizer"] = writeTyped(training.optimizer, defaults);
    if (const Settings& rate = training.learningRate; everything || rate != standard.learningRate) {
        const bool isPlainNumber = !everything && rate.type() == "constant" && rate.isInitial("warmup");
        object["learning_rate"] = isPlainNumber ? Json(rate.number("value")) : writeTyped(rate, defaults);
    }
    object.update(writeSettings(training.settings, defaults));
    return object;
}

} // namespace strata
