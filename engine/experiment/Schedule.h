#pragma once

#include "experiment/Training.h"

namespace strata {

/// The learning rate of the update that follows `done` updates, warm-up included.
/// For `plateau`, this is the rate before any of the cuts that validation brings.
double plannedRate(const Settings& schedule, const RunLength& length, std::int64_t done);

} // namespace strata
