#include "experiment/DataJson.h"

#include "core/Parsing.h"
#include "settings/SettingsJson.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace strata {
namespace {

template <typename Read>
auto readList(const std::optional<JsonNode>& node, Read read)
{
    std::vector<std::invoke_result_t<Read, JsonNode>> list;
    for (const JsonNode& item : node ? node->items() : std::vector<JsonNode>{})
        list.push_back(read(item));
    return list;
}

std::string readPath(const JsonNode& node)
{
    if (node.text().empty())
        node.fail("The path is empty.");
    return node.text();
}

std::vector<std::string> readPaths(const JsonNode& node)
{
    return node.json().is_array() ? readList(node, readPath) : std::vector{readPath(node)};
}

Source readSource(const std::optional<JsonNode>& node)
{
    if (!node)
        return {};
    if (!node->json().is_object())
        return {.paths = readPaths(*node)};

    Source source{.options = readSettings(*node, sourceSchema(), {"path"})};
    if (const auto path = node->find("path"))
        source.paths = readPaths(*path);
    return source;
}

void writeSource(Json& data, const char* key, const Source& source)
{
    // Always without defaults: most options belong to other formats than this source's.
    Json json = writeSettings(source.options, Defaults::LeftOut);
    if (!source.paths.empty()) {
        const Json path = source.paths.size() == 1 ? Json(source.paths.front()) : Json(source.paths);
        Json withOptions = {{"path", path}};
        withOptions.update(json);
        json = json.empty() ? path : withOptions;
    }
    if (!json.empty())
        data[key] = json;
}

Settings readScale(const JsonNode& node)
{
    if (!node.json().is_object()) {
        return Settings(
            *findSchema(scaleCatalogue(), node.choice({"auto", "unit", "standardize", "per_image", "none"})));
    }
    node.allowOnly({"mean", "std", "window"});
    return readSettings(node, *findSchema(scaleCatalogue(), node.find("window") ? "window" : "mean_std"));
}

Settings readTargetScale(const JsonNode& node)
{
    if (node.json().is_object())
        return readSettings(node, *findSchema(targetScaleCatalogue(), "mean_std"));
    return Settings(*findSchema(targetScaleCatalogue(), node.choice({"auto", "standardize", "none"})));
}

Json writeScale(const Settings& scale)
{
    return scale.schema().settings.empty() ? Json(scale.type()) : writeSettings(scale, Defaults::SpelledOut);
}

std::string readClass(const JsonNode& node)
{
    return node.json().is_number() ? std::to_string(node.integer()) : node.text();
}

MaskValue readMaskValue(const JsonNode& node)
{
    const std::optional<MaskValue> value = parseMaskValue(readClass(node));
    if (!value)
        node.fail(R"(Give a whole number, or a colour such as "#804080".)");
    return *value;
}

Json writeMaskValue(MaskValue value)
{
    return isColour(value) ? Json(formatMaskValue(value)) : Json(value);
}

std::string readAlphabet(const JsonNode& node)
{
    if (!node.json().is_array())
        return node.text();
    std::string alphabet;
    for (const JsonNode& character : node.items())
        alphabet += character.text();
    return alphabet;
}

Feature readFeature(const JsonNode& node)
{
    constexpr double largest = std::numeric_limits<float>::max();
    node.allowOnly({"column", "categories", "fill", "flag"});
    Feature feature{.column = node.at("column").text()};
    if (const auto categories = node.find("categories"))
        feature.categories = readList(categories, readClass);
    if (const auto fill = node.find("fill"))
        feature.fill = static_cast<float>(fill->number({.low = -largest, .high = largest}));
    if (const auto flag = node.find("flag"))
        feature.flagsGaps = flag->flag();
    return feature;
}

Json writeFeature(const Feature& feature)
{
    Json json = {{"column", feature.column}};
    if (feature.categories)
        json["categories"] = *feature.categories;
    else // In the fewest digits that give the same float.
        json["fill"] = parseNumber<double>(fmt::format("{}", feature.fill)).value_or(0);
    if (feature.flagsGaps)
        json["flag"] = true;
    return json;
}

Correction readCorrection(const JsonNode& node)
{
    node.allowOnly({"sample", "id", "was", "label", "mask", "exclude", "add"});
    const auto text = [&](const char* key) { return node.find(key) ? node.at(key).text() : std::string(); };
    Correction correction{.sample = text("sample")};
    correction.isAdded = node.find("add") && node.at("add").flag();
    (correction.isAdded ? correction.sample : correction.id) = node.at(correction.isAdded ? "sample" : "id").text();
    correction.was = text("was");
    if (node.find("label"))
        correction.label = text("label");
    correction.mask = text("mask");
    correction.isExcluded = node.find("exclude") && node.at("exclude").flag();
    return correction;
}

Json writeCorrection(const Correction& correction)
{
    Json json = {{"sample", correction.sample}};
    if (!correction.was.empty())
        json["was"] = correction.was;
    if (correction.label)
        json["label"] = *correction.label;
    if (!correction.mask.empty())
        json["mask"] = correction.mask;
    if (correction.isExcluded)
        json["exclude"] = true;
    if (correction.isAdded)
        json["add"] = true;
    else
        json["id"] = correction.id;
    return json;
}

} // namespace

Corrections readCorrections(const JsonNode& list)
{
    return readList(std::optional(list), readCorrection);
}

Data readData(const JsonNode& node)
{
    Data data;
    data.settings = readSettings(node, dataSchema(),
                                 {"train", "validation", "test", "scale", "target_scale", "squeeze", "augment", "folds",
                                  "watch", "classes", "alphabet", "features", "conventions", "group", "ignore",
                                  "mask_values", "mask_colours", "corrections"});
    if (const auto ignore = node.find("ignore"))
        data.settings.set("ignore", std::int64_t{readMaskValue(*ignore)});
    if (const auto group = node.find("group"); group && group->json() != true)
        data.settings.set("group", group->json() == false ? std::string(noGroups) : group->text());
    if (const auto conventions = node.find("conventions"))
        data.hasFormat1Conventions = conventions->integer({.low = 1, .high = 2}) == 1;
    data.train = readSource(node.find("train"));
    data.test = readSource(node.find("test"));
    if (const auto validation = node.find("validation"); validation && validation->json().is_number())
        data.validationShare = validation->number({.low = 0, .high = 1, .excludesHigh = true});
    else
        data.validation = readSource(validation);

    if (const auto scale = node.find("scale"))
        data.scale = readScale(*scale);
    if (const auto scale = node.find("target_scale"))
        data.targetScale = readTargetScale(*scale);
    if (const auto squeeze = node.find("squeeze"))
        data.squeezesLines = squeeze->flag();
    data.augment =
        readList(node.find("augment"), [](const JsonNode& step) { return readTyped(step, augmentationCatalogue()); });
    if (const auto folds = node.find("folds"))
        data.folds = readSettings(*folds, foldsSchema());
    data.watch = readList(node.find("watch"), [](const JsonNode& part) { return readSettings(part, watchSchema()); });
    data.classes = readList(node.find("classes"), readClass);
    data.maskValues = readList(node.find("mask_values"), readMaskValue);
    data.maskColours = readList(node.find("mask_colours"), readMaskValue);
    if (const auto alphabet = node.find("alphabet"))
        data.alphabet = readAlphabet(*alphabet);
    if (const auto corrections = node.find("corrections"); corrections && !corrections->json().is_string())
        data.corrections = readCorrections(*corrections);
    data.features = readList(node.find("features"), readFeature);
    return data;
}

Json writeData(const Data& data, Defaults defaults)
{
    Json json = Json::object();
    if (data == Data{})
        return json;

    if (data.hasFormat1Conventions)
        json["conventions"] = 1;
    writeSource(json, "train", data.train);
    if (data.validationShare && !data.validation.isGiven())
        json["validation"] = *data.validationShare;
    else
        writeSource(json, "validation", data.validation);
    writeSource(json, "test", data.test);

    if (defaults == Defaults::SpelledOut || data.scale != Data{}.scale)
        json["scale"] = writeScale(data.scale);
    if (data.targetScale != Data{}.targetScale)
        json["target_scale"] = writeScale(data.targetScale);
    if (data.squeezesLines)
        json["squeeze"] = true;
    json.update(writeSettings(data.settings, defaults));
    if (json.value("group", "") == noGroups)
        json["group"] = false;
    if (const std::optional<MaskValue> ignored = data.ignoredValue())
        json["ignore"] = writeMaskValue(*ignored);
    if (data.folds)
        json["folds"] = writeSettings(*data.folds, defaults);
    for (const Settings& step : data.augment)
        json["augment"].push_back(writeTyped(step, defaults));
    for (const Settings& part : data.watch)
        json["watch"].push_back(writeSettings(part, defaults));
    if (!data.classes.empty())
        json["classes"] = data.classes;
    for (const MaskValue value : data.maskValues)
        json["mask_values"].push_back(writeMaskValue(value));
    for (const MaskValue colour : data.maskColours)
        json["mask_colours"].push_back(writeMaskValue(colour));
    if (!data.alphabet.empty())
        json["alphabet"] = data.alphabet;
    for (const Feature& feature : data.features)
        json["features"].push_back(writeFeature(feature));
    for (const Correction& correction : data.corrections)
        json["corrections"].push_back(writeCorrection(correction));
    return json;
}

} // namespace strata
