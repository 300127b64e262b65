#pragma once

#include "gpu/Kernels.h"

namespace strata::gpu {

/// Gives a convolution to the driver's library where that has a way, and else lowers it onto products.
/// Depthwise ones, whose products would be single columns, slide like a pool.
class Convolver {
public:
    Convolver(Driver& driver, Kernels& kernels);

    void forward(const Convolution& shape, View x, View weight, View y);
    void inputGradient(const Convolution& shape, View weight, View dy, View dx);
    void weightGradient(const Convolution& shape, View x, View dy, View dWeight);

private:
    View filtersOf(const Convolution& shape, View weight);
    void run(Pass pass, const Convolution& shape, Operands operands);
    void runEvenlyPadded(Pass pass, const Convolution& shape, Operands operands);
    bool runInBfloat16(Pass pass, const Convolution& shape, Operands operands);
    void runDepthwise(Pass pass, const Convolution& shape, const Operands& operands);
    void lower(Pass pass, const Convolution& shape, const Operands& operands);
    void fold(const Windows& windows, std::int64_t firstRow, std::int64_t rows, View patches, View x);

    Driver* m_driver;
    Kernels* m_kernels;
    Scratch m_filters;
    Scratch m_padded;
    Scratch m_narrowed;
    Scratch m_patches;
};

} // namespace strata::gpu
