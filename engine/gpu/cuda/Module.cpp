#include "core/Module.h"

#include "gpu/GpuBackend.h"
#include "gpu/cuda/Cards.h"

using namespace strata;

STRATA_MODULE_EXPORT void listStrataDevices(std::vector<Device>& devices)
{
    const int count = gpu::cuda::countDevices();
    for (int index = 0; index < count; ++index)
        devices.push_back(gpu::cuda::describe(index));
}

STRATA_MODULE_EXPORT Backend* openStrataDevice(int index, const BackendOptions& options)
{
    return new gpu::GpuBackend(gpu::cuda::openDriver(index, options.precision));
}
