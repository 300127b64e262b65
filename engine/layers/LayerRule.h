#pragma once

#include "layers/PlannedLayer.h"

namespace strata {

/// What LayerType::plan() is given, and fills in. A type that cannot make sense of its input calls reject().
class LayerRule {
public:
    LayerRule(const Settings& layerSettings, const Shape& inputShape)
        : settings(layerSettings), input(inputShape), output(inputShape)
    {
    }

    int channels() const { return input.back(); }
    int spatialAxes() const { return static_cast<int>(input.size()) - 1; }
    int size(std::string_view key) const { return static_cast<int>(settings.integer(key)); }

    void requireSpatialAxes() const;
    /// Requires the setting "groups" to divide a count of `what`, such as "channel".
    void requireGroupsDivide(int count, const std::string& what) const;

    const Settings& settings;
    const Shape& input;
    /// These are the shapes of all the node's inputs, for a type that merges several.
    std::vector<Shape> inputs;
    /// This is the output of the layer that "like" names. It is empty if that is not set.
    Shape like;

    Shape output;
    Window window;
    /// Their names are their roles alone, such as "weight".
    std::vector<PlannedTensor> tensors;
    /// This shows how the tensors' sizes come about: "5·5·32·64 + 64".
    std::string formula;
    /// It is a double, since a careless setting can take it past any integer.
    double macs = 0;
};

/// Counts the values of a shape that may have too many for elementCount().
double volume(const Shape& shape);

/// Throws a Problem. `setting` is the key of the one at fault, or empty.
[[noreturn]] void reject(std::string setting, std::string message, std::optional<Problem::Fix> fix = {});

} // namespace strata
