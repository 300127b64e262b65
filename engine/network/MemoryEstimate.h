#pragma once

#include "experiment/Training.h"

/// What training will need, found by recording a step without a device. So it knows every fusion and every layer.
namespace strata {

/// Estimates the bytes for weights, gradients, optimizer state and one batch's activations.
std::int64_t trainingMemory(const Training& training, const Plan& plan);

/// Gives, for each node, the values of one sample that are kept for its backward pass.
std::vector<std::int64_t> keptActivations(const Plan& plan);

} // namespace strata
