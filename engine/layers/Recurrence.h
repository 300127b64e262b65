#pragma once

#include "layers/Definition.h"

namespace strata::layers {

/// What recurrent layers have in common: their settings, their shapes and the layout of their tensors in ONNX.
class RecurrentLayer : public LayerType {
public:
    RecurrentLayer(std::string type, std::string title, std::string help);

    std::vector<std::string> describe(const Settings& settings, int spatialAxes) const override;

protected:
    /// Gives what follows the roles of each direction's tensors: nothing, and then "_reverse".
    static std::vector<std::string> directionsOf(const Settings& settings);

    /// Plans weight_ih, weight_hh and the biases, of which only the names and traits are given, for each direction.
    static void planGates(LayerRule& layer, int gates, const std::vector<PlannedTensor>& biases);

    /// Writes an operator that takes X, W, R and B. `gateOrder` says where each of ONNX's gates stands among the
    /// layer's own. `biases` are the roles of the two halves of B, of which an empty one is zeros.
    static OnnxValue writeOperator(OnnxWriter& onnx, const std::string& op, const std::vector<int>& gateOrder,
                                   const std::vector<std::string>& biases, OnnxWriter::Attributes attributes = {});

    /// Calls a class that takes the features, the units and the two options.
    static std::string callClass(PyTorchWriter& torch, std::string_view source);
};

} // namespace strata::layers
