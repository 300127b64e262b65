#include "compute/Devices.h"

#include "compute/Backend.h"
#include "compute/CpuDevice.h"
#include "core/Error.h"

namespace strata {

std::vector<Device> listDevices()
{
    return {cpuDevice()};
}

std::unique_ptr<Backend> openBackend(const std::string& device, const BackendOptions& options)
{
    if (device != "cpu")
        throw InputError("There is no device \"{}\". This version of Strata computes on \"cpu\" alone.", device);
    return openCpuBackend(options);
}

} // namespace strata
