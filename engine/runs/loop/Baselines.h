#pragma once

#include "runs/loop/Validation.h"

namespace strata {

/// Takes the commonest class or the mean of the subset itself, which no other constant answer beats, or for a time
/// series the last value. For masks, `outlines` are any model's on that subset, and tell how common each class is.
Baseline baselineOf(Evaluator& evaluator, const Dataset& dataset, const Subset& subset,
                    const std::vector<OutlineScore>& outlines = {});

} // namespace strata
