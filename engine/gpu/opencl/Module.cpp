#include "core/Module.h"

#include "gpu/GpuBackend.h"
#include "gpu/opencl/OpenCl.h"

using namespace strata;

STRATA_MODULE_EXPORT void listStrataDevices(std::vector<Device>& devices)
{
    for (cl_device_id device : gpu::opencl::findDevices())
        devices.push_back(gpu::opencl::describe(device));
}

STRATA_MODULE_EXPORT Backend* openStrataDevice(int index, const BackendOptions& /*options*/)
{
    return new gpu::GpuBackend(gpu::opencl::openDriver(gpu::opencl::findDevices().at(index)));
}
