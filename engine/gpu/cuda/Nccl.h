#pragma once

#include "gpu/cuda/Cuda.h"

/// Sums between cards. See Backend::join().
namespace strata::gpu::cuda {

std::string newNcclTicket();
std::unique_ptr<Collective> joinNccl(std::shared_ptr<const Context> context, CUstream work, const std::string& ticket,
                                     int rank, int count);

} // namespace strata::gpu::cuda
