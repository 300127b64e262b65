#pragma once

#include "compute/Operations.h"

#include <string>
#include <vector>

/// Convolutions whose windows lie mostly in the padding. Libraries tune their kernels for large inputs, and go wrong
/// here.
namespace strata::conformance {

/// Those whose padded start and end run into each other. Libraries have been known to get their weight gradients wrong.
std::vector<Convolution> knownHardConvolutions();

/// The same every time: one to three axes, with strides, dilation, groups and uneven padding.
std::vector<Convolution> randomSmallConvolutions(int count);

/// "6×6, kernel 3×3, stride 2×1, padding 1+1×0+1, 8 to 16 channels"
std::string describeConvolution(const Convolution& shape);

} // namespace strata::conformance
