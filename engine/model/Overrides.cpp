#include "model/Overrides.h"

#include "core/Error.h"
#include "core/Parsing.h"
#include "core/Text.h"
#include "model/ModelJson.h"

#include <nlohmann/json.hpp>

#include <sstream>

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

/// Turns a short form, or a default, into the object that it stands for, so that a key can be set inside it.
void spellOut(Json& value, const std::string& key)
{
    if (key == "learning_rate" && (value.is_null() || value.is_number()))
        value = {{"type", "constant"}, {"value", value.is_null() ? Json(0.001) : value}};
    else if (key == "optimizer" && (value.is_null() || value.is_string()))
        value = {{"type", value.is_null() ? Json("adam") : value}};
    else if ((key == "train" || key == "validation" || key == "test") && value.is_string())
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
        spellOut(*target, key);
        parent = target;
        target = target->is_array() ? &itemOf(*target, step) : &(*target)[step];
    }
    *target = Json::accept(text) ? parseJson(text, {}) : Json(text);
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
