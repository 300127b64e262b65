#pragma once

#include "network/Tape.h"

/// Each layer's mathematics, forward and backward, in terms of Backend operations.
namespace strata::layers {

/// Any layers, one after the other.
Variable stack(Tape& tape, const std::vector<PlannedLayer>& layers, Variable x);

Variable convolution(Tape& tape, const PlannedLayer& layer, const Variable& x);
Variable dense(Tape& tape, const PlannedLayer& layer, const Variable& x);
Variable lstm(Tape& tape, const PlannedLayer& layer, const Variable& x);

Variable batchNorm(Tape& tape, const PlannedLayer& layer, const Variable& x, Rectify rectify);
/// group_norm and layer_norm.
Variable sampleNorm(Tape& tape, const PlannedLayer& layer, const Variable& x);

Variable activation(Tape& tape, const PlannedLayer& layer, const Variable& x);
Variable prelu(Tape& tape, const PlannedLayer& layer, const Variable& x);
Variable dropout(Tape& tape, const PlannedLayer& layer, const Variable& x);

Variable maxPool(Tape& tape, const PlannedLayer& layer, const Variable& x);
Variable averagePool(Tape& tape, const PlannedLayer& layer, const Variable& x);
Variable globalAveragePool(Tape& tape, const PlannedLayer& layer, const Variable& x);

Variable flatten(Tape& tape, const PlannedLayer& layer, const Variable& x);
Variable columns(Tape& tape, const PlannedLayer& layer, const Variable& x);

Variable branches(Tape& tape, const PlannedLayer& layer, const Variable& x);

inline Grid gridOf(const Shape& sample)
{
    return {.positions = elementCount(sample) / sample.back(), .channels = sample.back()};
}

} // namespace strata::layers
