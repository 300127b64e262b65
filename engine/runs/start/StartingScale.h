#pragma once

#include "core/Tensors.h"
#include "experiment/Experiment.h"
#include "graph/Plan.h"

/// Starting weights were trained on values of some scale, and for targets of some scale. Each throws InputError.
namespace strata {

/// Fills in what the experiment leaves open from the run or export that `training.init` names: how samples are fed
/// and a table's columns encoded, if the first layer's weights come from there, and the target scale, if the last
/// layer's do.
Experiment withStartingScale(Experiment experiment);

/// The tensors of `training.init`, to give targets on the scale of an experiment whose data is resolved.
Tensors loadScaledStartingWeights(const Experiment& experiment, const Plan& plan);

} // namespace strata
