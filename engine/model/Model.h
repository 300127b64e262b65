#pragma once

#include "model/Settings.h"

#include <string>
#include <vector>

namespace strata {

/// Limits, far above any real network, that keep analyse() quick. Layers are counted with their repeats.
constexpr int maxLayers = 20'000;
constexpr int maxNesting = 24;

struct Layer;
using Layers = std::vector<Layer>;

struct Layer {
    /// Unique in its list, and without a dot.
    std::string name;
    /// Its schema is a LayerType's. Includes "frozen", "restore" and "shares" where they apply.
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

struct Model {
    Shape input;
    Layers layers;

    bool operator==(const Model&) const = default;
};

/// Where a layer stands in a Model: its index, then a (list, index) pair for each level inside a container.
/// {4, 0, 2} is the third layer in the first list of the fifth layer. Empty for the model's input.
using LayerAddress = std::vector<int>;

} // namespace strata
