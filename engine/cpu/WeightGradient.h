#pragma once

#include "compute/Operations.h"

namespace strata::cpu {

/// Adds a convolution's gradient to dWeight, by a direct sum in fp32. It takes any shape, and gives the same bits with
/// any number of threads.
void addWeightGradient(const Convolution& shape, const float* x, const float* dy, float* dWeight);

} // namespace strata::cpu
