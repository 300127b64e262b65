#pragma once

#include "diagnostics/Watcher.h"

namespace strata {

/// See Watcher::explain().
Diagnosis explainDivergence(const Watcher::Breakdown& breakdown, Trainer& trainer, const Experiment& experiment,
                            const Dataset& dataset);

} // namespace strata
