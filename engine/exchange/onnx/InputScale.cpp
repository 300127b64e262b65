#include "exchange/onnx/InputScale.h"

#include "layers/Catalogue.h"

#include <algorithm>
#include <cmath>

namespace strata::onnx {
namespace {

/// The mean and the deviation of the values that a model takes its input to have, in one channel.
struct Expectation {
    double mean = 0;
    double deviation = 1;
};

/// Takes in a layer that only scales and shifts, or else gives false.
bool follow(const Layer& layer, const Tensors& weights, std::size_t channel, Expectation& input)
{
    const auto valueOf = [&](const char* role) -> double {
        const std::vector<float>& values = weights.at(layer.name + role).values;
        return values[channel % values.size()];
    };
    const auto apply = [&](double factor, double offset) {
        input.deviation /= factor;
        input.mean -= offset * input.deviation;
    };
    const std::string& type = layer.type();
    const LayerFamily family = typeOf(layer.settings).family;
    if (layer.settings.has("from") || (layer.settings.schema().find("shares") && layer.settings.has("shares")))
        return false;
    if (type == "rescale")
        apply(layer.settings.number("factor"), layer.settings.number("offset"));
    else if (type == "scale")
        apply(valueOf(".weight"), 0);
    else if (type == "bias")
        apply(1, valueOf(".bias"));
    else if (type == "batch_norm") // Its statistics tell what it was fed.
        apply(1 / std::sqrt(valueOf(".running_var")), -valueOf(".running_mean") / std::sqrt(valueOf(".running_var")));
    else
        return family == LayerFamily::Reshape || family == LayerFamily::Pooling || family == LayerFamily::Dropout;
    return type != "batch_norm";
}

} // namespace

bool scalesItsOwnInput(const Model& model, const Tensors& weights)
{
    constexpr double largestOfUnitScale = 2;
    for (int channel = 0; channel < model.input.back(); ++channel) {
        Expectation input;
        for (const Layer& layer : model.layers) {
            if (!follow(layer, weights, channel, input))
                break;
        }
        const double size = std::max(std::abs(input.mean), std::abs(input.deviation));
        if (std::isfinite(size) && size > largestOfUnitScale * (1 + 1e-4))
            return true;
    }
    return false;
}

} // namespace strata::onnx
