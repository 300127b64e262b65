#pragma once

#include "model/Plan.h"

namespace strata {

/// What a layer type's rule is given, and fills in. A rule that cannot make sense of its input throws a Problem.
class LayerRule {
public:
    LayerRule(const Settings& layerSettings, const Shape& inputShape)
        : settings(layerSettings), input(inputShape), output(inputShape)
    {
    }

    int channels() const { return input.back(); }
    int spatialAxes() const { return static_cast<int>(input.size()) - 1; }
    int size(std::string_view key) const { return static_cast<int>(settings.integer(key)); }

    const Settings& settings;
    const Shape& input;

    Shape output;
    Window window;
    /// Named by their roles alone: "weight".
    std::vector<PlannedTensor> tensors;
    /// How the tensors' sizes come about: "5·5·32·64 + 64".
    std::string formula;
    /// These two are doubles, as a careless setting can take them past any integer.
    double macs = 0;
    /// Values of one sample that are kept for the backward pass, beside the input or output.
    double keptInside = 0;
};

/// elementCount() for a shape that is not yet known to be countable.
double volume(const Shape& shape);

/// The odd cell goes at the end, as in TensorFlow, so that imported weights line up.
Padding samePadding(const WindowAxis& axis);

[[noreturn]] void reject(std::string setting, std::string message, std::optional<Problem::Fix> fix = {});

namespace rules {

void convolution(LayerRule& layer);
void dense(LayerRule& layer);
void lstm(LayerRule& layer);
void batchNorm(LayerRule& layer);
void groupNorm(LayerRule& layer);
void layerNorm(LayerRule& layer);
void elementwise(LayerRule& layer);
void prelu(LayerRule& layer);
void softmax(LayerRule& layer);
void pool(LayerRule& layer);
void globalPool(LayerRule& layer);
void flatten(LayerRule& layer);
void columns(LayerRule& layer);

/// The output of `branches` whose lists end in these shapes.
Shape merged(const std::string& merge, const std::vector<Shape>& branches);

} // namespace rules
} // namespace strata
