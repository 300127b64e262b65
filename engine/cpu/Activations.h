#pragma once

#include "compute/Operations.h"
#include "cpu/Threads.h"

namespace strata::cpu {

/// Backend::activate() on the calling thread.
void activateValues(Activation activation, float* x, Index count, float* y);

} // namespace strata::cpu
