#pragma once

#include "graph/Edits.h"

/// The edits that make, take away and mend links. An empty address stands for the model's input as a source.
namespace strata {

/// Whether `source` has given its output by the time that the layer or position at `reader` starts.
bool canLink(const LayerAddress& source, const LayerAddress& reader);
/// Gives the path by which `reader` names `source`. In a repeated block, that is the reader's own copy or else the
/// last.
std::string linkPath(const Model& model, const LayerAddress& source, const LayerAddress& reader);

/// Adds `source` to the reader's `with`, or makes it its `from` or `like`, as `key` says.
EditedModel addLink(const Model& model, const LayerAddress& reader, const std::string& key, const LayerAddress& source);
/// `index` counts the paths of that one setting.
EditedModel removeLink(const Model& model, const LayerAddress& reader, const std::string& key, int index);
/// Puts a `merge` with `source` at `position`.
EditedModel insertMerge(const Model& model, const LayerAddress& position, const LayerAddress& source,
                        const std::string& mode);

/// The problem must have a fix.
EditedModel applyFix(const Model& model, const Problem& problem);

} // namespace strata
