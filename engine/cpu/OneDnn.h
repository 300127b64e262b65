#pragma once

#include "compute/Operations.h"

#include <memory>

namespace strata::cpu {

/// Convolutions and matrix products. Kernels are made on first use and kept, and belong to the calling thread.
class OneDnn {
public:
    OneDnn();
    ~OneDnn();

    static void multiply(const MatrixProduct& product, const float* left, const float* right, float* result);

    void convolve(const Convolution& shape, float* x, float* weight, float* bias, float* y);
    void inputGradient(const Convolution& shape, float* weight, float* dy, float* dx);
    /// Adds to dWeight and, unless it is null, to dBias.
    void weightGradient(const Convolution& shape, float* x, float* dy, float* dWeight, float* dBias);

private:
    class Kernels;
    std::unique_ptr<Kernels> m_kernels;
};

} // namespace strata::cpu
