#pragma once

#include "data/Dataset.h"
#include "training/Trainer.h"

namespace strata {

/// Measures the running statistics of every batch norm that learns afresh, on about 2,000 unaugmented training
/// samples that depend on the seed alone. Returns how many it used: 0 if the model has no such layer.
/// `poll` is called between layers; if it throws, the statistics stay as they were. The averaged weights get their own.
std::int64_t recalibrate(Trainer& trainer, const Experiment& experiment, const Dataset& dataset,
                         const std::function<void()>& poll, const std::function<void(const std::string&)>& warn);

} // namespace strata
