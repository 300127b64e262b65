#pragma once

#include "gpu/Driver.h"

#include <cudnn.h>

#include <map>
#include <tuple>

namespace strata::gpu::cuda {

/// A convolution in cuDNN's terms. Making one needs no card.
struct Descriptors {
    Descriptors(const Convolution& shape, Format format, Precision precision);

    Owned<cudnnTensorDescriptor_t, cudnnDestroyTensorDescriptor> x, y;
    Owned<cudnnFilterDescriptor_t, cudnnDestroyFilterDescriptor> filters;
    Owned<cudnnConvolutionDescriptor_t, cudnnDestroyConvolutionDescriptor> convolution;
};

/// Convolutions by cuDNN's deterministic algorithms. They are ranked by its heuristics and never by timing,
/// so that a resumed run gets the same bits.
class Cudnn {
public:
    using PointerTo = void*(View);

    Cudnn(Driver& driver, cudaStream_t stream, PointerTo* pointerTo, Precision precision);

    /// See Driver::convolve().
    bool convolve(Pass pass, const Convolution& shape, Format format, const Operands& operands);
    LibraryUse use() const { return m_use; }

private:
    struct Algorithm {
        int number = 0;
        cudnnMathType_t math = CUDNN_FMA_MATH;
        std::size_t workspaceBytes = 0;
    };
    struct Plan {
        Descriptors descriptors;
        /// The best first.
        std::vector<Algorithm> algorithms;
    };

    std::vector<Algorithm> rank(Pass pass, const Descriptors& descriptors) const;
    cudnnStatus_t run(Pass pass, const Descriptors& descriptors, Algorithm algorithm, const Operands& operands);

    Owned<cudnnHandle_t, cudnnDestroy> m_handle;
    PointerTo* m_pointerTo;
    Precision m_precision;
    Scratch m_workspace;
    std::map<std::tuple<Pass, Format, Convolution>, Plan> m_plans;
    LibraryUse m_use{.library = "cuDNN"};
};

} // namespace strata::gpu::cuda
