#pragma once

#include "autograd/Operations.h"
#include "layers/LayerCall.h"

/// The parts of layers' forward passes that the network's fusions put together in other ways.
namespace strata::layers {

/// Gives nothing unless the layer is a plain function of each value.
std::optional<Activation> activationOf(const Settings& settings);
ops::BatchNorm batchNormOf(const LayerCall& call);

} // namespace strata::layers
