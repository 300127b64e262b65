#pragma once

#include "network/LayerTime.h"

#include <map>
#include <vector>

namespace strata {

/// What Trainer::profileNextStep() measures.
struct StepProfile {
    /// Those that did any work, in the order of the forward pass.
    std::vector<LayerTime> layers;
    double lossSeconds = 0;
    double updateSeconds = 0;
    /// ‖after − before‖ of each trained tensor, by name.
    std::map<std::string, double> updateNorms;
};

} // namespace strata
