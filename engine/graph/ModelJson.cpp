#include "graph/ModelJson.h"

#include "layers/Catalogue.h"
#include "layers/Weights.h"
#include "settings/SettingsJson.h"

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

Layer readLayer(const JsonNode& node)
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
            readValue(*value, setting);
            otherKeys.push_back(setting.key);
        }
    }

    Layer layer{.settings = readSettings(node, schema, otherKeys)};
    if (const std::optional<JsonNode> name = node.find("name")) {
        layer.name = name->text();
        if (!isValidLayerName(layer.name))
            name->fail("A name cannot be empty, or have a dot or a slash.");
    }
    if (schema.type == "block")
        layer.lists.push_back(readLayers(node.at("layers")));
    if (schema.type == "branches") {
        for (const JsonNode& branch : node.at("branches").items())
            layer.lists.push_back(readLayers(branch));
    }
    return layer;
}

std::string formatLayer(const Layer& layer, Defaults defaults, int depth)
{
    Settings settings = layer.settings;
    if (defaults == Defaults::SpelledOut && settings.schema().find("size") && settings.schema().find("stride") &&
        !settings.has("stride"))
        settings.set("stride", settings.value("size"));
    Json object = {{"type", layer.type()}, {"name", layer.name}};
    object.update(writeSettings(settings, defaults));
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

Layers readLayers(const JsonNode& list)
{
    if (list.json().size() > maxLayers)
        list.fail(fmt::format("It has more than {} layers, which is the limit.", maxLayers));
    Layers layers;
    DefaultNames defaultNames;
    std::set<std::string> taken;
    for (const JsonNode& node : list.items()) {
        Layer layer = readLayer(node);
        if (layer.name.empty())
            layer.name = defaultNames.next(layer.type());
        if (!taken.insert(layer.name).second)
            node.fail(fmt::format("An earlier layer in this list is also named \"{}\". Give one another \"name\".",
                                  layer.name));
        layers.push_back(std::move(layer));
    }
    return layers;
}

Model readModel(const JsonNode& node)
{
    node.allowOnly({"input", "layers"});
    Model model;
    const JsonNode input = node.at("input");
    for (const JsonNode& size : input.items())
        model.input.push_back(static_cast<int>(size.integer({.low = 1, .high = 1e9})));
    if (model.input.empty() || model.input.size() > 4)
        input.fail("Must be [features], [steps, features], [H, W, C] or [D, H, W, C].");
    model.layers = readLayers(node.at("layers"));
    return model;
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
