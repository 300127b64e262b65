#pragma once

#include "compute/Devices.h"
#include "gpu/cuda/Cuda.h"

/// Finding and opening NVIDIA's cards.
namespace strata::gpu::cuda {

/// Throws if there is no driver, or no card.
int countDevices();
Device describe(int index);
/// 90 for compute capability 9.0.
int architectureOf(CUdevice device);

std::unique_ptr<Driver> openDriver(int index, Precision wish);

} // namespace strata::gpu::cuda
