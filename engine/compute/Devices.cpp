#include "compute/Devices.h"

#include "compute/Backend.h"
#include "compute/CpuDevice.h"
#include "compute/Trust.h"
#include "core/Error.h"
#include "core/Module.h"
#include "core/Text.h"

#include <algorithm>
#include <array>

namespace strata {
namespace {

struct GpuModule {
    std::string name;
    std::string_view title;
    /// The library that it fails to load without, and what that means.
    std::string_view loader;
    std::string_view withoutLoader;
};

std::array<GpuModule, 2> gpuModules()
{
    return {{{"cuda", "CUDA", "libcuda.so", "NVIDIA's driver is not installed."},
             {"opencl", "OpenCL", "libOpenCL.so", "OpenCL is not installed."}}};
}

std::string explain(const GpuModule& module, const std::string& error)
{
    if (error.find("cannot open shared object") == std::string::npos)
        return error;
    if (error.find(fmt::format("libstrata-{}.so", module.name)) != std::string::npos)
        return fmt::format("This copy of Strata was built without {}.", module.title);
    return error.find(module.loader) != std::string::npos ? std::string(module.withoutLoader) : error;
}

std::vector<Device> devicesOf(const GpuModule& module)
{
    std::vector<Device> devices;
    try {
        moduleFunction<DeviceLister>(module.name, "listStrataDevices")(devices);
    } catch (const std::runtime_error& error) {
        return {
            {.id = module.name, .description = std::string(module.title), .problem = explain(module, error.what())}};
    }
    for (std::size_t index = 0; index < devices.size(); ++index)
        devices[index].id = fmt::format("{}:{}", module.name, index);
    return devices;
}

std::unique_ptr<Backend> openGpu(const GpuModule& module, const std::string& id, const BackendOptions& options)
{
    const std::vector<Device> devices = devicesOf(module);
    const bool hasNone = devices.size() == 1 && devices.front().isPlaceholder();
    const auto found = hasNone ? devices.begin() : std::ranges::find(devices, id, &Device::id);
    if (found == devices.end()) {
        std::vector<std::string> ids(devices.size());
        std::ranges::transform(devices, ids.begin(), &Device::id);
        throw InputError("There is no device \"{}\". {}", id, suggestion(id, ids));
    }
    std::string problem = found->problem;
    try {
        if (problem.empty())
            return std::unique_ptr<Backend>(moduleFunction<DeviceOpener>(module.name, "openStrataDevice")(
                static_cast<int>(found - devices.begin()), options));
    } catch (const std::runtime_error& error) {
        problem = error.what();
    }
    throw InputError("The device \"{}\" cannot be used. {}", id, problem);
}

} // namespace

std::vector<Device> listDevices()
{
    std::vector<Device> all = {cpuDevice()};
    for (const GpuModule& module : gpuModules()) {
        for (Device& device : devicesOf(module)) {
            if (device.problem.empty())
                device.problem = rememberedFailure(device.identity, Precision::Fp32);
            all.push_back(std::move(device));
        }
    }
    return all;
}

std::unique_ptr<Backend> openUntested(const std::string& device, const BackendOptions& options)
{
    if (device == "cpu")
        return openCpuBackend(options);
    for (const GpuModule& module : gpuModules()) {
        if (device.substr(0, device.find(':')) == module.name)
            return openGpu(module, device, options);
    }
    throw InputError(
        "There is no device \"{}\". A device is cpu, cuda:N or opencl:N; \"strata-cli devices\" lists them.", device);
}

std::unique_ptr<Backend> openBackend(const std::string& device, const BackendOptions& options)
{
    std::unique_ptr<Backend> backend = openUntested(device, options);
    if (device != "cpu")
        requireTrust(*backend, device);
    return backend;
}

void forEachPrecision(const std::string& device, const std::function<void(Backend&, std::string_view name)>& use)
{
    for (const auto& [precision, name] : {std::pair(Precision::Fp32, "fp32"), std::pair(Precision::Tf32, "tf32"),
                                          std::pair(Precision::Mixed, "mixed")}) {
        if (const auto backend = openUntested(device, {.precision = precision}); backend->precision() == precision)
            use(*backend, name);
    }
}

} // namespace strata
