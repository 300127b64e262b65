#pragma once

#include "core/Batch.h"
#include "core/Random.h"
#include "core/Tensors.h"
#include "experiment/Experiment.h"

namespace strata::test {

/// From the JSON of an input shape, of the layers without their brackets, and of `training` without its braces.
Experiment experimentOf(const std::string& input, const std::string& layers, const std::string& training = {});

/// Normal inputs, and labels that suit the loss.
Batch randomBatch(const Experiment& experiment, int samples, std::uint64_t seed);

/// A small, sound network over the whole layer table but dropout, with any loss.
Experiment randomExperiment(std::uint64_t seed);

/// The first tensor that differs by more than `tolerance` times one more than its largest value. Empty if none does.
std::string firstDifference(const Tensors& actual, const Tensors& expected, double tolerance);

} // namespace strata::test
