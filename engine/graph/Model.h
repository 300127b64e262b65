#pragma once

#include "layers/PlannedLayer.h"

#include <string>
#include <vector>

namespace strata {

struct Layer;
using Layers = std::vector<Layer>;

struct Layer {
    /// The name is unique in its list, and has no dot.
    std::string name;
    /// Its schema is a LayerType's. It includes "from", and "frozen", "shares" and the like where they apply.
    Settings settings;
    /// A block has one list, branches one for each branch, and other layers none.
    std::vector<Layers> lists;

    const std::string& type() const { return settings.type(); }

    bool operator==(const Layer&) const = default;
};

/// A dot parts the names in a path, and a slash marks a checkpoint's tensors that are not weights.
inline bool isValidLayerName(std::string_view name)
{
    return !name.empty() && name.find_first_of("./") == std::string_view::npos;
}

/// A number that the layers' formulas refer to, so that one change sets several layers.
struct NamedValue {
    std::string name;
    double number = 0;

    bool operator==(const NamedValue&) const = default;
};

struct Model {
    Shape input;
    Layers layers;
    std::vector<NamedValue> values;

    bool operator==(const Model&) const = default;
};

/// Makes an unnamed layer with its initial settings. A block starts with one empty list, and branches with two.
Layer makeLayer(std::string_view type);

} // namespace strata
