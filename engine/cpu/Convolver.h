#pragma once

#include "compute/Operations.h"

namespace strata::cpu {

/// One way to work out convolutions. The arguments are those of Backend::convolve() and its two gradients.
class Convolver {
public:
    virtual ~Convolver() = default;

    /// `bias` may be null.
    virtual void convolve(const Convolution& shape, float* x, float* weight, float* bias, float* y) = 0;
    virtual void inputGradient(const Convolution& shape, float* weight, float* dy, float* dx) = 0;
    /// Adds to dWeight.
    virtual void weightGradient(const Convolution& shape, float* x, float* dy, float* dWeight) = 0;
};

/// Null unless Winograd's method suits the shape and saves time. It takes kernels of 3×3, 5×5 and 3×3×3.
Convolver* winogradFor(const Convolution& shape);
/// Null unless each channel has one filter of its own, without dilation.
Convolver* depthwiseFor(const Convolution& shape);

} // namespace strata::cpu
