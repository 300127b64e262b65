#pragma once

#include "compute/Devices.h"

/// Which build of the CPU backend is loaded.
namespace strata {

/// The builds that this processor runs, the widest first: "avx512", "avx2", "baseline".
std::vector<std::string> cpuInstructionSets();

Device cpuDevice();

/// Loads the build that the environment variable STRATA_CPU names, or else the one that `options.kernels` came from
/// if this processor runs it, or else the widest.
std::unique_ptr<Backend> openCpuBackend(const BackendOptions& options);

} // namespace strata
