#include "exchange/onnx/InputScale.h"

#include "layers/Catalogue.h"

#include <algorithm>
#include <cmath>

namespace strata::onnx {

bool scalesItsOwnInput(const Model& model, const Tensors& weights)
{
    const auto first = std::ranges::find_if(model.layers, [](const Layer& layer) {
        const LayerFamily family = typeOf(layer.settings).family;
        return family != LayerFamily::Reshape && family != LayerFamily::Pooling && family != LayerFamily::Dropout;
    });
    if (first == model.layers.end() || first->type() != "batch_norm")
        return false;

    // Arithmetic on the input arrives as a frozen norm's weight and bias. A true norm's statistics tell what it was
    // fed.
    const bool isArithmetic = first->settings.flag("frozen");
    const std::vector<float>& centres = weights.at(first->name + (isArithmetic ? ".bias" : ".running_mean")).values;
    const std::vector<float>& spreads = weights.at(first->name + (isArithmetic ? ".weight" : ".running_var")).values;
    constexpr double largestOfUnitScale = 2;
    for (std::size_t channel = 0; channel < centres.size(); ++channel) {
        if (spreads[channel] == 0)
            continue;
        const double deviation = isArithmetic ? 1 / std::abs(spreads[channel]) : std::sqrt(spreads[channel]);
        const double mean = std::abs(centres[channel]) * (isArithmetic ? deviation : 1);
        if (std::max(mean, deviation) > largestOfUnitScale * (1 + 1e-4))
            return true;
    }
    return false;
}

} // namespace strata::onnx
