#pragma once

#include "diagnostics/Snapshot.h"
#include "training/Probe.h"
#include "training/Trainer.h"

namespace strata {

/// Whether the layer is one whose units can die, by giving 0 and so getting no gradient.
bool canDie(const LayerSummary& layer);

/// Of the step that the trainer has just taken on `batch`, and profiled. The time since the last snapshot is left at 0.
Snapshot takeSnapshot(Trainer& trainer, const Probe& probe, const Batch& batch);

} // namespace strata
