#pragma once

#include "compute/Backend.h"
#include "experiment/Training.h"

namespace strata {

/// Throws InputError, with a batch size that would fit, unless the device has room to train one of so many replicas.
void requireFits(const Backend& backend, const Plan& plan, Training training, int replicas);

} // namespace strata
