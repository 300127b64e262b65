#pragma once

#include <string>

namespace strata::gpu {

#include "gpu/kernels/Shared.inc"

/// Every kernel, as one program that is both OpenCL C and CUDA C.
const std::string& kernelSource();

/// "kernels 3fa9c2d1": changes with the source.
std::string kernelVersion();

} // namespace strata::gpu
