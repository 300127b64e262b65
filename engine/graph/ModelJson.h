#pragma once

#include "graph/Model.h"
#include "settings/Formula.h"
#include "settings/Json.h"

namespace strata {

/// Gives each unnamed layer its default name.
Layers readLayers(const JsonNode& list, const Variables& variables = {});
/// Reads the "values" of a model's object, which may have none.
std::vector<NamedValue> readNamedValues(const JsonNode& model);
Model readModel(const JsonNode& node);

/// A JSON object that opens `depth` levels in. An empty input or list of values is left out.
std::string formatModel(const Model& model, Defaults defaults, int depth);

/// A JSON list with one layer a line. Its closing bracket is indented by `depth` levels.
std::string formatLayerList(const Layers& layers, Defaults defaults, int depth);

/// Lines between brackets or braces, with commas, for a list or an object that opens `depth` levels in.
std::string formatLines(std::string_view brackets, const std::vector<std::string>& lines, int depth);

/// "conv", "conv_1", ... for a list's unnamed layers, in turn.
class DefaultNames {
public:
    std::string next(const std::string& type);

private:
    std::map<std::string, int> m_seen;
};

} // namespace strata
