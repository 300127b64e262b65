#pragma once

#include "network/Tape.h"

/// Each layer's mathematics, forward and backward, in terms of Backend operations.
namespace strata::layers {

/// Any layers, one after the other.
Variable stack(Tape& tape, std::span<const PlannedLayer> layers, Variable x);

Variable convolution(Tape& tape, const PlannedLayer& layer, const Variable& x);
Variable dense(Tape& tape, const PlannedLayer& layer, const Variable& x);
Variable lstm(Tape& tape, const PlannedLayer& layer, const Variable& x);

Variable batchNorm(Tape& tape, const PlannedLayer& layer, const Variable& x, Rectify rectify);
/// group_norm and layer_norm.
Variable sampleNorm(Tape& tape, const PlannedLayer& layer, const Variable& x);

Variable activation(Tape& tape, const PlannedLayer& layer, const Variable& x);
Variable prelu(Tape& tape, const PlannedLayer& layer, const Variable& x);
Variable softmax(Tape& tape, const PlannedLayer& layer, const Variable& x);
Variable dropout(Tape& tape, const PlannedLayer& layer, const Variable& x);

Variable maxPool(Tape& tape, const PlannedLayer& layer, const Variable& x);
Variable averagePool(Tape& tape, const PlannedLayer& layer, const Variable& x);
Variable globalAveragePool(Tape& tape, const PlannedLayer& layer, const Variable& x);

Variable flatten(Tape& tape, const PlannedLayer& layer, const Variable& x);
Variable columns(Tape& tape, const PlannedLayer& layer, const Variable& x);

Variable branches(Tape& tape, const PlannedLayer& layer, const Variable& x);

// The parts that rewrites are made of.

Variable sum(Tape& tape, const PlannedLayer& layer, const Variable& left, const Variable& right);
/// The addend may be empty, and `x` may be a deferredNorm().
Variable convolutionPlus(Tape& tape, const PlannedLayer& layer, const Variable& x, const Variable& addend);
/// A batch norm whose output has an origin, but no value yet.
Variable deferredNorm(Tape& tape, const PlannedLayer& layer, const Variable& x, Rectify rectify);
Convolution convolutionOf(const Tape& tape, const PlannedLayer& layer);
/// A batch norm's table, from the moments that are given or else from its running statistics.
Slot normalisationTable(Tape& tape, const PlannedLayer& layer, Slot mean = {}, Slot variance = {});

inline Grid gridOf(const Shape& sample)
{
    return {.positions = elementCount(sample) / sample.back(), .channels = sample.back()};
}

} // namespace strata::layers
