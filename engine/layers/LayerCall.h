#pragma once

#include "autograd/Operations.h"
#include "layers/PlannedLayer.h"

#include <span>

namespace strata {

/// What LayerType::forward() is given.
struct LayerCall {
    Tape& tape;
    const PlannedLayer& layer;
    /// There is one for each of PlannedLayer::inputs.
    std::vector<Variable> inputs;
    /// There is one for each of Plan::tensors.
    std::span<const Variable> tensors;
    /// Normalisation goes by the batch's own statistics, unless the layer is frozen.
    bool batchStatistics = false;
    bool drops = false;
    /// It is for a layer with LayerTraits::takesEpilogue.
    ops::Epilogue epilogue;

    const Settings& settings() const { return layer.settings; }
    const Variable& input() const { return inputs.front(); }

    /// Returns an empty variable if the layer has no such tensor.
    Variable tensor(std::string_view role) const
    {
        const auto found = layer.tensors.find(role);
        return found == layer.tensors.end() ? Variable() : tensors[found->second];
    }

    Shape batchOf(Shape sample) const
    {
        sample.insert(sample.begin(), tape.samples());
        return sample;
    }
};

} // namespace strata
