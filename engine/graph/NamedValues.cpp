#include "graph/NamedValues.h"

#include "core/Error.h"
#include "core/Parsing.h"
#include "graph/ModelDraft.h"
#include "settings/WorkedValue.h"

#include <algorithm>

namespace strata {
namespace {

constexpr std::size_t longestValueName = 40;

/// Calls `visit(settings, setting, path)` for each setting that has a formula.
template <typename List, typename Visit>
void forEachFormula(List& layers, const Visit& visit, const std::string& prefix = {})
{
    for (auto& layer : layers) {
        for (const Setting& setting : layer.settings.schema().settings) {
            if (!layer.settings.formula(setting.key).empty())
                visit(layer.settings, setting, prefix + layer.name);
        }
        for (auto& list : layer.lists)
            forEachFormula(list, visit, prefix + layer.name + '.');
    }
}

/// Gives the model other values, and works every formula out again after `rewrite` has changed its text.
EditedModel withValues(const Model& model, NamedValues values, const std::function<std::string(std::string)>& rewrite)
{
    const Variables variables = variablesOf(values);
    // A draft keeps links right where a block gets fewer copies.
    ModelDraft draft(model);
    forEachFormula(draft.layers(), [&](Settings& settings, const Setting& setting, const std::string& path) {
        try {
            const WorkedValue before = WorkedValue::of(settings, setting.key);
            WorkedValue after = parseWorkedValue(setting, rewrite(before.formula), variables);
            if (after.formula != before.formula && namesInFormula(after.formula).empty())
                after = {before.value};
            after.storeIn(settings, setting.key);
        } catch (const InputError& error) {
            throw InputError("{} of {}: {}", setting.label, path, error.what());
        }
    });
    EditedModel edited = draft.finish({});
    edited.model.values = std::move(values);
    return edited;
}

} // namespace

Variables variablesOf(const NamedValues& values)
{
    Variables variables;
    for (const NamedValue& value : values)
        variables.emplace(value.name, value.number);
    return variables;
}

void requireValueName(const std::string& name)
{
    if (!isVariableName(name) || name.size() > longestValueName)
        throw InputError("A name has up to {} letters, digits and underscores, and does not begin with a digit.",
                         longestValueName);
    if (name == "same" || name == "valid")
        throw InputError("\"{}\" is a kind of padding, so it cannot name a value.", name);
}

std::map<std::string, int> countValueUses(const Layers& layers)
{
    std::map<std::string, int> uses;
    forEachFormula(layers, [&](const Settings& settings, const Setting& setting, const std::string&) {
        const std::vector<std::string> names = namesInFormula(settings.formula(setting.key));
        for (const std::string& name : std::set(names.begin(), names.end()))
            ++uses[name];
    });
    return uses;
}

EditedModel addValue(const Model& model)
{
    if (model.values.size() >= maxNamedValues)
        throw InputError("A model has at most {} named values.", maxNamedValues);
    const Variables taken = variablesOf(model.values);
    std::string name = "width";
    for (int number = 1; taken.contains(name); ++number)
        name = fmt::format("value_{}", number);
    EditedModel edited{model};
    edited.model.values.push_back({name, 32});
    return edited;
}

EditedModel nameSetting(const Model& model, const LayerAddress& address, const std::string& key,
                        const std::string& name)
{
    Settings settings = findLayer(model, address)->settings;
    const Value value = settings.value(key);
    const std::optional<double> number = parseNumber<double>(formatValue(value));
    if (!number || !takesFormulas(*settings.schema().find(key)))
        throw InputError("Only a single number can be named.");
    Model widened = renameValue(addValue(model).model, static_cast<int>(model.values.size()), name).model;
    widened.values.back().number = *number;
    return changeSettings(widened, address, settings.setFormula(key, name, value));
}

EditedModel changeValue(const Model& model, int index, double number)
{
    NamedValues values = model.values;
    values.at(index).number = number;
    return withValues(model, std::move(values), std::identity());
}

EditedModel renameValue(const Model& model, int index, const std::string& name)
{
    requireValueName(name);
    const std::string& former = model.values.at(index).name;
    if (name != former && variablesOf(model.values).contains(name))
        throw InputError("Another value is named \"{}\".", name);
    NamedValues values = model.values;
    values[index].name = name;
    return withValues(model, std::move(values),
                      [&](const std::string& formula) { return withNameReplaced(formula, former, name); });
}

EditedModel removeValue(const Model& model, int index)
{
    const NamedValue& removed = model.values.at(index);
    NamedValues values = model.values;
    values.erase(values.begin() + index);
    return withValues(model, std::move(values), [&](const std::string& formula) {
        return withNameReplaced(formula, removed.name, formatValue(removed.number));
    });
}

EditedModel insertWithValues(const Model& model, const LayerAddress& position, Layers layers, const NamedValues& values)
{
    Model widened = model;
    const std::map<std::string, int> uses = countValueUses(layers);
    Variables variables = variablesOf(model.values);
    for (const NamedValue& value : values) {
        if (uses.contains(value.name) && variables.size() < maxNamedValues &&
            variables.emplace(value.name, value.number).second)
            widened.values.push_back(value);
    }
    forEachFormula(layers, [&](Settings& settings, const Setting& setting, const std::string&) {
        try {
            parseWorkedValue(setting, settings.formula(setting.key), variables).storeIn(settings, setting.key);
        } catch (const InputError&) {
            settings.set(setting.key, settings.value(setting.key));
        }
    });
    return insertLayers(widened, position, layers);
}

} // namespace strata
