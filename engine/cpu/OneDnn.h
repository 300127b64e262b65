#pragma once

#include "compute/BackendOptions.h"
#include "cpu/Convolver.h"

#include <memory>

namespace strata::cpu {

/// Convolutions and matrix products of any shape. Kernels are made on first use and kept, and belong to the calling
/// thread.
class OneDnn final : public Convolver {
public:
    /// With Precision::Mixed both factors are rounded to bf16 first, and their products are summed in fp32.
    explicit OneDnn(Precision precision);
    ~OneDnn() override;

    void multiply(const MatrixProduct& product, float* left, float* right, float* result);

    void convolve(const Convolution& shape, float* x, float* weight, float* bias, float* y) override;
    void inputGradient(const Convolution& shape, float* weight, float* dy, float* dx) override;
    void weightGradient(const Convolution& shape, float* x, float* dy, float* dWeight) override;

private:
    class Kernels;
    std::unique_ptr<Kernels> m_kernels;
};

} // namespace strata::cpu
