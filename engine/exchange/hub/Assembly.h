#pragma once

#include "core/Progress.h"
#include "exchange/ImportedModel.h"
#include "exchange/hub/Family.h"

namespace strata::hub {

/// Gives the model and its weights. Fails unless every stored tensor has a place that it fits, and the head has as many
/// `classes` as the config states.
ImportedModel assembled(const Blueprint& blueprint, StoredWeights& stored, const Shape& input,
                        std::optional<int> classes, const Progress& progress);

} // namespace strata::hub
