#pragma once

#include "cpu/Normaliser.h"

/// Convolutions of size 1, which wait for memory as much as they multiply. Each is one product, whose rows go in blocks
/// past weights that stay in the cache. So the norm before it and the sum after it need no pass of their own.
namespace strata::cpu::pointwise {

bool suits(const Convolution& shape);

/// `bias` and `addend` may be null.
void convolve(const Convolution& shape, Normaliser normaliser, const float* x, const float* weight, const float* bias,
              const float* addend, float* y);
void inputGradient(const Convolution& shape, const float* weight, const float* dy, float* dx);
/// Adds to dWeight, and to dBias if there is one.
void weightGradient(const Convolution& shape, Normaliser normaliser, const float* x, const float* dy, float* dWeight,
                    float* dBias);

} // namespace strata::cpu::pointwise
