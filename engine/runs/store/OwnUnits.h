#pragma once

#include "exchange/Safetensors.h"
#include "runs/store/TrainedModel.h"

/// A run's network learns scaled targets, but an export gives them in their own units.
namespace strata {

/// Of an export: the target scale of its run, as a `data` section, and the path of the layer that undoes it.
constexpr const char* targetScaleKey = "strata.target_scale";
constexpr const char* targetScaleLayerKey = "strata.target_scale_layer";

/// Makes the last layer undo the target scale, or adds a layer for that if the last cannot. Returns the metadata that
/// tells of it, which is empty where there was nothing to undo.
Metadata foldInTargetScale(TrainedModel& model);

/// Whether the model ends in a layer with a factor and an offset for each output, which no other layer shares.
bool canFoldInTargetScale(const Plan& plan);

/// Takes the starting weights of an export, whose `metadata` this is, back to the scale that `data` gives the targets.
void unfoldTargetScale(Tensors& weights, const Metadata& metadata, const Plan& plan, const Data& data);

} // namespace strata
