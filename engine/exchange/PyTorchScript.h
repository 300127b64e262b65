#pragma once

#include "experiment/Experiment.h"

namespace strata {

/// A Python module whose load() builds the model, which must be sound, and reads `weightsFile` from beside itself.
/// Its input has the channels first, and its output has them last.
std::string formatPyTorchScript(const Experiment& experiment, const std::string& weightsFile);

} // namespace strata
