#include "graph/ModelJson.h"

#include "core/Error.h"
#include "graph/NamedValues.h"
#include "layers/Catalogue.h"
#include "layers/Weights.h"
#include "settings/SettingsJson.h"
#include "settings/WorkedValue.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

namespace strata {
namespace {

const Schema& readLayerSchema(const JsonNode& node)
{
    static const std::vector<std::string> types = [] {
        std::vector<std::string> names;
        for (const LayerType& type : layerCatalogue())
            names.push_back(type.schema.type);
        return names;
    }();
    return findLayerType(node.at("type").choice(types))->schema;
}

Settings readLayerSettings(const JsonNode& node, const Variables& variables)
{
    const Schema& schema = readLayerSchema(node);
    std::vector<std::string> otherKeys = {"type", "name"};
    if (schema.type == "block")
        otherKeys.emplace_back("layers");
    if (schema.type == "branches")
        otherKeys.emplace_back("branches");
    // Any layer may say these. On one without tensors they mean nothing.
    static const std::vector<Setting> inheritable = layers::freezable({});
    for (const Setting& setting : inheritable) {
        if (const std::optional<JsonNode> value = node.find(setting.key); value && !schema.find(setting.key)) {
            readWorkedValue(*value, setting, variables);
            otherKeys.push_back(setting.key);
        }
    }

    const auto givesNumbers = [&](const Setting& setting) { return takesFormulas(setting) && node.find(setting.key); };
    for (const Setting& setting : schema.settings) {
        if (givesNumbers(setting))
            otherKeys.push_back(setting.key);
    }
    Settings settings = readSettings(node, schema, otherKeys);
    for (const Setting& setting : schema.settings) {
        if (givesNumbers(setting))
            readWorkedValue(node.at(setting.key), setting, variables).storeIn(settings, setting.key);
    }
    return settings;
}

Layer readLayer(const JsonNode& node, const Variables& variables)
{
    Layer layer{.settings = readLayerSettings(node, variables)};
    if (const std::optional<JsonNode> name = node.find("name")) {
        layer.name = name->text();
        if (!isValidLayerName(layer.name))
            name->fail("A name cannot be empty, or have a dot or a slash.");
    }
    if (layer.type() == "block")
        layer.lists.push_back(readLayers(node.at("layers"), variables));
    if (layer.type() == "branches") {
        for (const JsonNode& branch : node.at("branches").items())
            layer.lists.push_back(readLayers(branch, variables));
    }
    return layer;
}

std::string formatLayer(const Layer& layer, Defaults defaults, int depth)
{
    Settings settings = layer.settings;
    if (defaults == Defaults::SpelledOut && settings.schema().find("size") && settings.schema().find("stride") &&
        !settings.has("stride"))
        WorkedValue::of(settings, "size").storeIn(settings, "stride");
    Json object = {{"type", layer.type()}, {"name", layer.name}};
    const Json plain = writeSettings(settings, defaults);
    for (const Setting& setting : settings.schema().settings) {
        if (const std::string formula = settings.formula(setting.key); !formula.empty())
            object[setting.key] = writeFormula(formula);
        else if (plain.contains(setting.key))
            object[setting.key] = plain.at(setting.key);
    }
    std::string line = formatJsonLine(object);
    if (typeOf(settings).family != LayerFamily::Container)
        return line;

    line.pop_back(); // The lists go inside the closing brace.
    if (layer.type() == "block")
        return fmt::format("{}, \"layers\": {}}}", line, formatLayerList(layer.lists.front(), defaults, depth));
    std::vector<std::string> branches;
    branches.reserve(layer.lists.size());
    for (const Layers& branch : layer.lists)
        branches.push_back(formatLayerList(branch, defaults, depth + 1));
    return fmt::format("{}, \"branches\": {}}}", line, formatLines("[]", branches, depth));
}

} // namespace

std::string DefaultNames::next(const std::string& type)
{
    const int earlier = m_seen[type]++;
    return earlier == 0 ? type : fmt::format("{}_{}", type, earlier);
}

Layers readLayers(const JsonNode& list, const Variables& variables)
{
    if (list.json().size() > maxLayers)
        list.fail(fmt::format("It has more than {} layers, which is the limit.", maxLayers));
    Layers layers;
    DefaultNames defaultNames;
    std::set<std::string> taken;
    for (const JsonNode& node : list.items()) {
        Layer layer = readLayer(node, variables);
        if (layer.name.empty())
            layer.name = defaultNames.next(layer.type());
        if (!taken.insert(layer.name).second)
            node.fail(fmt::format("An earlier layer in this list is also named \"{}\". Give one another \"name\".",
                                  layer.name));
        layers.push_back(std::move(layer));
    }
    return layers;
}

NamedValues readNamedValues(const JsonNode& model)
{
    NamedValues values;
    const std::optional<JsonNode> object = model.find("values");
    if (!object)
        return values;
    if (!object->json().is_object() || object->json().size() > maxNamedValues)
        object->fail(fmt::format("Must be an object of up to {} numbers, such as {{\"width\": 32}}.", maxNamedValues));
    for (const auto& item : object->json().items()) {
        const std::optional<JsonNode> number = object->find(item.key());
        if (!number)
            continue;
        try {
            requireValueName(item.key());
        } catch (const InputError& error) {
            number->fail(error.what());
        }
        values.push_back({item.key(), number->number()});
    }
    return values;
}

Model readModel(const JsonNode& node)
{
    node.allowOnly({"input", "values", "layers"});
    Model model{.values = readNamedValues(node)};
    const JsonNode input = node.at("input");
    for (const JsonNode& size : input.items())
        model.input.push_back(static_cast<int>(size.integer({.low = 1, .high = 1e9})));
    if (model.input.empty() || model.input.size() > 4)
        input.fail("Must be [features], [steps, features], [H, W, C] or [D, H, W, C].");
    model.layers = readLayers(node.at("layers"), variablesOf(model.values));
    return model;
}

std::string formatModel(const Model& model, Defaults defaults, int depth)
{
    Json values = Json::object();
    for (const NamedValue& value : model.values)
        values[value.name] = value.number;
    std::vector<std::string> lines;
    if (!model.input.empty())
        lines.push_back("\"input\": " + formatJsonLine(model.input));
    if (!values.empty())
        lines.push_back("\"values\": " + formatJsonLine(values));
    lines.push_back("\"layers\": " + formatLayerList(model.layers, defaults, depth + 1));
    return formatLines("{}", lines, depth);
}

std::string formatLines(std::string_view brackets, const std::vector<std::string>& lines, int depth)
{
    if (lines.empty())
        return std::string(brackets);
    const std::string newLine = "\n" + std::string(2 * depth, ' ');
    return fmt::format("{0}{1}  {2}{1}{3}", brackets[0], newLine, fmt::join(lines, "," + newLine + "  "), brackets[1]);
}

std::string formatLayerList(const Layers& layers, Defaults defaults, int depth)
{
    std::vector<std::string> lines;
    lines.reserve(layers.size());
    for (const Layer& layer : layers)
        lines.push_back(formatLayer(layer, defaults, depth + 1));
    return formatLines("[]", lines, depth);
}

} // namespace strata
