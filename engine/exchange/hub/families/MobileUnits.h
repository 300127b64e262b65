#pragma once

#include "exchange/hub/Family.h"

/// The inverted residuals and their kin, of which timm builds both MobileNets and EfficientNets.
namespace strata::hub {

struct MobileStyle {
    /// Weights that were trained in TensorFlow need its padding and its epsilon.
    bool isFromTensorFlow = false;
    std::string activation;
    /// So many of the first stages have a ReLU in place of `activation`.
    int reluStages = 0;
    /// A squeeze and excitation has these two.
    std::string squeezeActivation;
    std::string gate;
    /// Each stage's first unit has the stride. The last stage may be absent.
    std::vector<int> strides;

    /// Gives a convolution with its batch norm.
    Parts normalised(const StoredModule& convolution, const StoredModule& norm, int stride = 1, int groups = 1) const;
    Parts stemAndStages(const StoredModule& model) const;
};

} // namespace strata::hub
