#pragma once

#include "cpu/Convolver.h"

#include <memory>

namespace strata::cpu {

/// Convolutions and matrix products. Kernels are made on first use and kept, and belong to the calling thread.
class OneDnn final : public Convolver {
public:
    OneDnn();
    ~OneDnn() override;

    static void multiply(const MatrixProduct& product, const float* left, const float* right, float* result);

    void convolve(const Convolution& shape, float* x, float* weight, float* bias, float* y) override;
    void inputGradient(const Convolution& shape, float* weight, float* dy, float* dx) override;
    void weightGradient(const Convolution& shape, float* x, float* dy, float* dWeight) override;

private:
    class Kernels;
    std::unique_ptr<Kernels> m_kernels;
};

} // namespace strata::cpu
