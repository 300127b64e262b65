#pragma once

#include "evaluation/ErrorAnalysis.h"

namespace strata {

/// The part of analyseErrors() that is a model's own, where it labels every pixel. It has no samples if none can be
/// read.
ErrorAnalysis analyseMasks(const TrainedModel& model, const Dataset& dataset, const Subset& subset,
                           const Progress& progress);

} // namespace strata
