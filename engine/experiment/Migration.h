#pragma once

#include "experiment/Experiment.h"

namespace strata {

/// The defaults that have changed since the runs and sweeps of format 1 were stored, as overrides that restore them.
/// They come before the user's own, so that such a run goes on as it was trained unless it is told otherwise.
std::vector<std::string> format1Defaults();

/// An experiment that was stored without its defaults, as a sweep's is, with those of format 1.
Experiment withFormat1Defaults(const Experiment& experiment);

} // namespace strata
