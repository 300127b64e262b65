#include "sweeps/RunSettings.h"

#include "core/Random.h"
#include "core/Text.h"
#include "experiment/DataJson.h"
#include "experiment/TrainingJson.h"
#include "settings/SettingsJson.h"
#include "sweeps/Axis.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <set>

namespace strata {
namespace {

using Values = std::map<std::string, std::string>;

constexpr std::string_view layersPrefix = "model.layers.";
constexpr std::string_view valuesPrefix = "model.values.";

/// Such a key means nothing in a model with other layers.
bool belongsToLayers(const std::string& key)
{
    return key.starts_with(layersPrefix) || key.starts_with(valuesPrefix);
}

std::string_view textAt(const Values& values, const std::string& key)
{
    const auto found = values.find(key);
    return found == values.end() ? std::string_view() : found->second;
}

void flatten(const Json& json, const std::string& key, Values& values)
{
    const bool listsObjects = json.is_array() && !json.empty() && json.front().is_object();
    if (!json.is_object() && !listsObjects) {
        values[key] = textOfValue(json);
        return;
    }
    for (const auto& item : json.items())
        flatten(item.value(), fmt::format("{}.{}", key, item.key()), values);
}

/// Returns how many layers there are, and adds each one's place and type to `outline`.
int flatten(const Layers& layers, const std::string& key, RunSettings& run, std::string& outline)
{
    int count = 0;
    for (const Layer& layer : layers) {
        const std::string place = fmt::format("{}.{}", key, layer.name);
        outline += fmt::format("{} {}\n", place, layer.type());
        flatten(writeSettings(layer.settings, Defaults::SpelledOut), place, run.values);
        for (const Setting& setting : layer.settings.schema().settings) {
            if (std::string formula = layer.settings.formula(setting.key); !formula.empty())
                run.formulas[fmt::format("{}.{}", place, setting.key)] = std::move(formula);
        }
        for (std::size_t list = 0; list < layer.lists.size(); ++list) {
            const std::string inner = layer.type() == "block" ? "layers" : fmt::format("branches.{}", list);
            count += flatten(layer.lists[list], fmt::format("{}.{}", place, inner), run, outline);
        }
        count += layer.lists.empty() ? 1 : 0;
    }
    return count;
}

/// A run stores these as it found them in its own training split.
bool isMeasuredKey(const std::string& key)
{
    return key == "data.scale.mean" || key == "data.scale.std" || key == "data.target_scale.mean" ||
           key == "data.target_scale.std" || key.starts_with("data.features");
}

/// The runs among which a key's values can be compared at all have equal results here.
std::uint64_t scopeOf(const std::string& key, const RunSettings& run)
{
    if (belongsToLayers(key))
        return run.outline;
    if (isMeasuredKey(key))
        return run.seedAndFold.first * 10'007 + run.seedAndFold.second;
    const auto type = run.values.find(key.substr(0, key.rfind('.')) + ".type");
    return type == run.values.end() || type->first == key ? 0 : stableHash(type->second);
}

bool differs(const std::string& key, std::span<const RunSettings* const> runs)
{
    std::map<std::uint64_t, const RunSettings*> firstInScope;
    for (const RunSettings* run : runs) {
        const RunSettings* first = firstInScope.try_emplace(scopeOf(key, *run), run).first->second;
        const std::string_view formula = textAt(run->formulas, key);
        const bool followsValues = !formula.empty() && formula == textAt(first->formulas, key);
        if (!followsValues && textAt(run->values, key) != textAt(first->values, key))
            return true;
    }
    return false;
}

} // namespace

RunSettings::RunSettings(const Experiment& experiment)
    : seedAndFold(experiment.training.seed(), experiment.data.folds ? experiment.data.folds->integer("index") : 0),
      macs(analyse(experiment.model).totals.macs)
{
    std::string layers;
    const int count = flatten(experiment.model.layers, "model.layers", *this, layers);
    outline = stableHash(layers);
    values[outlineKey] = fmt::format("{} #{:04x}", counted(count, "layer"), outline & 0xFFFF);
    values["model.input"] = textOfValue(experiment.model.input);
    for (const NamedValue& value : experiment.model.values)
        values[std::string(valuesPrefix) + value.name] = textOfValue(value.number);
    Json data = writeData(experiment.data, Defaults::SpelledOut);
    if (const std::int64_t corrections = std::ssize(experiment.data.corrections); corrections > 0)
        data["corrections"] = fmt::format("{} #{:04x}", corrections, stableHash(data["corrections"].dump()) & 0xFFFF);
    flatten(data, "data", values);
    flatten(writeTraining(experiment.training, Defaults::SpelledOut), "training", values);

    std::string shared = layers;
    for (const auto& [key, value] : values) {
        // Each fold finds these in its own training split, unless they are given.
        const bool mayFollowFold = experiment.data.folds && (key == "data.orientation" || key == "data.spacing");
        if (!isRepeatKey(key) && !isMeasuredKey(key) && !mayFollowFold)
            shared.append(key).append("=").append(value).append("\n");
    }
    kin = stableHash(shared);
}

bool isRepeatKey(const std::string& key)
{
    return key == "training.seed" || key == "data.folds.index";
}

std::vector<std::string> differingKeys(std::span<const RunSettings* const> runs)
{
    // Most keys are the same in every run. One pass against the first run of each model finds the few that may not be.
    std::set<std::string> suspects;
    std::map<std::uint64_t, const RunSettings*> firstOfModel;
    for (const RunSettings* run : runs) {
        const auto [first, isNew] = firstOfModel.try_emplace(run->outline, run);
        std::vector<std::pair<std::string, std::string>> unlike;
        std::ranges::set_symmetric_difference((isNew ? runs.front() : first->second)->values, run->values,
                                              std::back_inserter(unlike));
        for (auto& [key, value] : unlike) {
            if (!isNew || !belongsToLayers(key))
                suspects.insert(std::move(key));
        }
    }

    std::vector<std::string> keys;
    std::ranges::copy_if(suspects, std::back_inserter(keys), [&](const auto& key) { return differs(key, runs); });
    std::ranges::stable_sort(keys, {}, [](const std::string& key) {
        return isRepeatKey(key) ? 3 : key.starts_with("data") ? 2 : key.starts_with("training") ? 1 : 0;
    });
    return keys;
}

std::vector<std::vector<std::size_t>> groupRepeats(std::span<const RunSettings* const> runs)
{
    std::vector<std::vector<std::size_t>> groups;
    std::map<std::pair<std::uint64_t, std::pair<std::uint64_t, std::int64_t>>, int> copies;
    std::map<std::pair<std::uint64_t, int>, std::size_t> groupOf;
    for (std::size_t at = 0; at < runs.size(); ++at) {
        const int copy = copies[{runs[at]->kin, runs[at]->seedAndFold}]++;
        const auto [group, isNew] = groupOf.try_emplace({runs[at]->kin, copy}, groups.size());
        if (isNew)
            groups.emplace_back();
        groups[group->second].push_back(at);
    }
    return groups;
}

std::string shortKey(std::string key)
{
    if (key == "data.folds.index")
        return "fold";
    for (const std::string_view prefix : {layersPrefix.data(), valuesPrefix.data(), "model.", "training.", "data."}) {
        if (key.starts_with(prefix)) {
            key.erase(0, prefix.size());
            break;
        }
    }
    for (const std::string_view filler : {".layers.", ".branches."}) {
        for (std::size_t at = key.find(filler); at != std::string::npos; at = key.find(filler))
            key.erase(at + 1, filler.size() - 1);
    }
    if (key == "learning_rate.type")
        return "schedule";
    if (key.ends_with(".type") || key.ends_with(".path") || key == "learning_rate.value")
        key.erase(key.rfind('.'));
    return key;
}

} // namespace strata
