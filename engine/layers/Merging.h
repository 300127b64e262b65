#pragma once

#include "layers/Definition.h"

namespace strata::layers {

/// Gives "add", "concat" or "multiply" for a layer that merges its inputs, and nothing for any other.
std::string_view mergeModeOf(const Settings& settings);

/// What `branches` and `merge` have in common: how several outputs become one.
class MergingLayer : public LayerType {
public:
    using LayerType::LayerType;

    Variable forward(const LayerCall& call) const override;
    OnnxValue toOnnx(OnnxWriter& onnx) const override;

protected:
    /// Two of a layer's inputs, by their indexes, that cannot be merged.
    struct Mismatch {
        int reference = 0;
        int other = 0;
        bool inChannelsAlone = false;
    };

    static Setting modeSetting(std::string key, std::string label);
    /// Sets the output's shape, unless there is a mismatch.
    static std::optional<Mismatch> planMerge(LayerRule& layer);
    /// Gives a Python function that takes the list of inputs.
    static std::string pyTorchFunction(PyTorchWriter& torch);
};

} // namespace strata::layers
