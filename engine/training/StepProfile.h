#pragma once

#include <map>
#include <string>
#include <vector>

namespace strata {

/// Layers that a rewrite has fused count under the first of them. A container has only its own work, its merge.
struct LayerTime {
    std::string path;
    double forwardSeconds = 0;
    double backwardSeconds = 0;
};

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
