#include "graph/Clipboard.h"

#include "graph/ModelJson.h"
#include "graph/NamedValues.h"

#include <nlohmann/json.hpp>

namespace strata {

std::string copyAsText(const Model& model, const Selection& selection)
{
    Model copied{.layers = copyLayers(model, selection), .values = model.values};
    const std::map<std::string, int> uses = countValueUses(copied.layers);
    std::erase_if(copied.values, [&](const NamedValue& value) { return !uses.contains(value.name); });
    if (copied.values.empty())
        return formatLayerList(copied.layers, Defaults::LeftOut, 0) + '\n';
    return formatModel(copied, Defaults::LeftOut, 0) + '\n';
}

EditedModel pasteText(const Model& model, const LayerAddress& position, std::string_view text)
{
    const Json json = parseJson(text, {});
    const JsonNode root(json, {});
    if (!json.is_object())
        return insertLayers(model, position, readLayers(root, variablesOf(model.values)));
    const NamedValues values = readNamedValues(root);
    return insertWithValues(model, position, readLayers(root.at("layers"), variablesOf(values)), values);
}

} // namespace strata
