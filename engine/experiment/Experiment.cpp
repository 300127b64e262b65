#include "experiment/Experiment.h"

#include "core/Files.h"
#include "experiment/DataJson.h"
#include "experiment/Overrides.h"
#include "experiment/TrainingJson.h"
#include "graph/ModelJson.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace strata {
namespace {

namespace fs = std::filesystem;

constexpr int formatVersion = 1;
constexpr std::int64_t maxFileSize = 16 << 20;

void rewritePaths(Experiment& experiment, const std::function<void(std::string&)>& rewrite)
{
    forEachPath(experiment.data, rewrite);
    if (Settings& settings = experiment.training.settings; settings.has("init")) {
        std::string path = settings.text("init");
        rewrite(path);
        settings.set("init", path);
    }
}

/// Links are followed first: ".." leads out of the folder that a link points to, not out of the link's own.
fs::path realFolder(const fs::path& folder)
{
    const fs::path absolute = folder.empty() ? fs::current_path() : fs::absolute(folder);
    std::error_code error;
    const fs::path real = fs::weakly_canonical(absolute, error);
    return error ? absolute : real;
}

Experiment readExperiment(const JsonNode& root)
{
    // Before the keys, since a later format may have others.
    if (const std::optional<JsonNode> format = root.find("format");
        format && format->integer({.low = 1}) > formatVersion)
        format->fail(fmt::format("This file has format {}, and this Strata reads up to {}. Update Strata.",
                                 format->integer(), formatVersion));
    root.allowOnly({"format", "name", "description", "model", "data", "training"});

    Experiment experiment{.model = readModel(root.at("model"))};
    if (const std::optional<JsonNode> name = root.find("name"))
        experiment.name = name->text();
    if (const std::optional<JsonNode> description = root.find("description"))
        experiment.description = description->text();
    if (const std::optional<JsonNode> data = root.find("data"))
        experiment.data = readData(*data);
    if (const std::optional<JsonNode> training = root.find("training"))
        experiment.training = readTraining(*training);
    return experiment;
}

std::string member(const std::string& key, const std::string& value)
{
    return fmt::format("\"{}\": {}", key, value);
}

/// One key a line, and one line for each object in a list.
std::string formatSection(const Json& section, int depth = 1)
{
    std::vector<std::string> lines;
    for (const auto& [key, value] : section.items()) {
        if (!value.is_array() || value.empty() || !value.front().is_object()) {
            lines.push_back(member(key, formatJsonLine(value)));
            continue;
        }
        std::vector<std::string> items(value.size());
        std::transform(value.begin(), value.end(), items.begin(), formatJsonLine);
        lines.push_back(member(key, formatLines("[]", items, depth + 1)));
    }
    return formatLines("{}", lines, depth);
}

Corrections loadCorrections(const fs::path& file)
{
    const Json json = parseJson(readFile(file, maxFileSize), file.string());
    const JsonNode root(json, file.string());
    root.requireFormat(formatVersion);
    root.allowOnly({"format", "corrections"});
    return readCorrections(root.at("corrections"));
}

std::string formatWithData(const Experiment& experiment, const Json& data, Defaults defaults)
{
    std::vector<std::string> lines = {member("format", std::to_string(formatVersion))};
    if (!experiment.name.empty())
        lines.push_back(member("name", formatJsonLine(experiment.name)));
    if (!experiment.description.empty())
        lines.push_back(member("description", formatJsonLine(experiment.description)));
    lines.push_back(member("model", formatModel(experiment.model, defaults, 1)));
    if (!data.empty())
        lines.push_back(member("data", formatSection(data)));
    if (const Json training = writeTraining(experiment.training, defaults); !training.empty())
        lines.push_back(member("training", formatSection(training)));
    return formatLines("{}", lines, 0) + "\n";
}

} // namespace

fs::path Experiment::resolve(const std::string& path) const
{
    return (realFolder(folder) / path).lexically_normal();
}

std::string nameOfDataAt(const fs::path& path)
{
    std::error_code absent;
    const std::string stem = fs::is_directory(path, absent) ? path.filename() : path.stem();
    const bool saysNothing =
        stem.starts_with("train") || stem == "data" || stem == "labels" || stem == "images" || stem == "manifest";
    return saysNothing && path.parent_path().has_filename() ? path.parent_path().filename().string() : stem;
}

Experiment relocated(Experiment experiment, const fs::path& folder)
{
    if (const fs::path target = realFolder(folder); target != realFolder(experiment.folder)) {
        rewritePaths(experiment, [&](std::string& path) {
            if (fs::path(path).is_relative())
                path = experiment.resolve(path).lexically_proximate(target).generic_string();
        });
    }
    experiment.folder = folder;
    return experiment;
}

Experiment withAbsolutePaths(Experiment experiment)
{
    rewritePaths(experiment, [&](std::string& path) { path = experiment.resolve(path).string(); });
    return experiment;
}

Experiment loadExperiment(const fs::path& file, const std::vector<std::string>& overrides)
{
    return parseExperiment(readFile(file, maxFileSize), file, overrides);
}

Experiment parseExperiment(std::string_view text, const fs::path& file, const std::vector<std::string>& overrides)
{
    Json json = parseJson(text, file.string());
    for (const std::string& assignment : overrides)
        applyOverride(json, assignment);
    Experiment experiment = readExperiment(JsonNode(json, file.string() + (overrides.empty() ? "" : " with --set")));
    experiment.folder = file.empty() ? fs::current_path() : fs::absolute(file).parent_path();
    if (const Json::json_pointer place("/data/corrections"); json.contains(place) && json.at(place).is_string())
        experiment.data.corrections = loadCorrections(experiment.resolve(json.at(place)));
    return experiment;
}

std::string formatExperiment(const Experiment& experiment, Defaults defaults)
{
    return formatWithData(experiment, writeData(experiment.data, defaults), defaults);
}

void saveExperiment(const Experiment& experiment, const fs::path& file)
{
    Json data = writeData(experiment.data, Defaults::LeftOut);
    if (data.contains("corrections")) {
        const fs::path beside = fs::path(file).replace_extension(".corrections.json");
        writeFileAtomically(beside,
                            formatSection({{"format", formatVersion}, {"corrections", data["corrections"]}}, 0) + "\n");
        data["corrections"] = beside.filename().string();
    }
    writeFileAtomically(file, formatWithData(experiment, data, Defaults::LeftOut));
}

Layers parseLayers(std::string_view text)
{
    const Json json = parseJson(text, {});
    return readLayers(JsonNode(json, {}));
}

std::string formatLayers(const Layers& layers)
{
    return formatLayerList(layers, Defaults::LeftOut, 0) + "\n";
}

} // namespace strata
