#include "experiment/Overrides.h"

#include "core/Error.h"
#include "core/Parsing.h"
#include "core/Text.h"
#include "experiment/Data.h"
#include "graph/ModelJson.h"

#include <nlohmann/json.hpp>

#include <filesystem>
#include <sstream>
#include <utility>

namespace strata {
namespace {

/// An index, a layer's name, or the type of an unnamed step.
Json& itemOf(Json& list, const std::string& step)
{
    std::vector<std::string> names;
    DefaultNames defaultNames;
    for (Json& item : list) {
        if (!item.is_object())
            continue;
        const auto name = item.find("name");
        const auto type = item.find("type");
        if (name != item.end() && name->is_string())
            names.push_back(*name);
        else
            names.push_back(defaultNames.next(type != item.end() && type->is_string() ? type->get<std::string>() : ""));
        if (names.back() == step)
            return item;
    }
    const auto index = parseNumber<std::size_t>(step);
    if (!index)
        throw InputError("The list has nothing named \"{}\". {}", step, suggestion(step, names));
    if (*index >= list.size())
        throw InputError("The list has {}, numbered from 0.", counted(std::ssize(list), "item"));
    return list[*index];
}

/// A slip in the name would otherwise add a value that nothing uses, and so change nothing.
void requireKnownValue(const Json& values, const std::string& name)
{
    std::vector<std::string> names;
    for (const auto& item : values.items())
        names.push_back(item.key());
    if (!values.contains(name))
        throw InputError("The model has no value named \"{}\". {}", name, suggestion(name, names));
}

bool isSourceKey(const std::string& key)
{
    return key == "train" || key == "validation" || key == "test";
}

/// Gives a source another path and keeps its options. Files that they name, and that are gone, have moved along.
void moveSource(Json& source, const Json& path)
{
    namespace fs = std::filesystem;
    const Json old = std::exchange(source["path"], path);
    for (const Setting& setting : sourceSchema().settings) {
        const auto option = source.find(setting.key);
        if (setting.kind != SettingKind::Path || option == source.end())
            continue;
        if (!option->is_string() || !old.is_string() || !path.is_string())
            continue;
        const fs::path file = option->get<std::string>();
        if (std::error_code ignored; file.is_relative() || fs::exists(file, ignored))
            continue;
        const fs::path within = file.lexically_relative(fs::path(old.get<std::string>()).parent_path());
        if (!within.empty())
            *option = (fs::path(path.get<std::string>()).parent_path() / within).lexically_normal().string();
    }
}

/// Turns a short form, or a default, into the object that it stands for, so that a key can be set inside it.
void spellOut(Json& value, const std::string& key, const std::string& inner)
{
    if (key == "learning_rate" && (value.is_null() || value.is_number()))
        value = {{"type", "constant"}, {"value", value.is_null() ? Json(0.001) : value}};
    else if (key == "optimizer" && (value.is_null() || value.is_string()))
        value = {{"type", value.is_null() ? Json("adam") : value}};
    else if (isSourceKey(key) && (value.is_string() || value.is_array()) && !parseNumber<std::size_t>(inner))
        value = {{"path", value}};
    else if (value.is_null())
        value = Json::object();
    else if (!value.is_structured())
        throw InputError("\"{}\" is a single value, with no keys inside.", key);
}

} // namespace

void setDotted(Json& experiment, const std::string& dottedKey, const std::string& text)
{
    if (std::ranges::count(dottedKey, '.') >= maxJsonDepth)
        throw InputError("The key is more than {} steps deep, which is the limit.", maxJsonDepth);
    Json* parent = nullptr;
    Json* target = &experiment;
    std::string key = "the experiment";
    std::istringstream steps(dottedKey);
    for (std::string step; std::getline(steps, step, '.'); key = step) {
        spellOut(*target, key, step);
        if (key == "values" && dottedKey == "model.values." + step)
            requireKnownValue(*target, step);
        parent = target;
        target = target->is_array() ? &itemOf(*target, step) : &(*target)[step];
    }
    const Json value = Json::accept(text) ? parseJson(text, {}) : Json(text);
    const bool namesPath = value.is_string() || value.is_array();
    if (namesPath && isSourceKey(key) && dottedKey == "data." + key && target->contains("path")) {
        moveSource(*target, value);
        return;
    }
    *target = value;
    if (target->is_null() && parent && parent->is_array())
        parent->erase(target - &parent->front());
}

void applyOverride(Json& experiment, const std::string& assignment)
{
    try {
        const std::size_t equals = assignment.find('=');
        if (equals == std::string::npos || equals == 0)
            throw InputError("It takes the form dotted.key=VALUE, such as training.epochs=5.");
        setDotted(experiment, assignment.substr(0, equals), assignment.substr(equals + 1));
    } catch (const InputError& error) {
        throw InputError("--set {}: {}", assignment, error.what());
    }
}

} // namespace strata
