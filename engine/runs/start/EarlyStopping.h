#pragma once

#include "experiment/Training.h"
#include "runs/store/Checkpoint.h"

namespace strata {

/// Why `patience` or `target_loss` ends a run here, as a sentence. `scores` are of a validation at that step, if any.
/// It goes by what a checkpoint holds, so that a resumed run decides the same.
std::optional<std::string> reasonToStopEarly(const Training& training, const RunPosition& position,
                                             const Scores& scores);

} // namespace strata
