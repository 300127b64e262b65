#pragma once

#include "autograd/Operations.h"
#include "layers/LayerCall.h"

/// The parts of layers' forward passes that the network's fusions put together in other ways.
namespace strata::layers {

/// Records a convolution, and adds the addend to its output if there is one.
Variable convolutionPlus(const LayerCall& call, const Variable& addend);
ops::BatchNorm batchNormOf(const LayerCall& call);

} // namespace strata::layers
