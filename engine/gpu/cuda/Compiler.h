#pragma once

#include <string>

/// The kernels as a card's machine code, by NVRTC. It needs no card. An architecture is 90 for compute capability 9.0.
namespace strata::gpu::cuda {

/// "NVRTC 13.0"
std::string compilerVersion();
bool canCompileFor(int architecture);
/// From the user's cache, if it is there. Throws std::runtime_error with the compiler's log.
std::string compiledKernels(int architecture);

} // namespace strata::gpu::cuda
