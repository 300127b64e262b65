#pragma once

#include "evaluation/ErrorAnalysis.h"

namespace strata {

/// The part of analyseErrors() that is a model's own, where it labels every pixel. It has no samples if none can be
/// read.
ErrorAnalysis analyseMasks(const TrainedModel& model, const Dataset& dataset, const Subset& subset,
                           const Progress& progress);

/// The cases of several analyses as one, without metrics or a baseline.
ErrorAnalysis pooledMasks(std::span<const ErrorAnalysis> parts);

} // namespace strata
