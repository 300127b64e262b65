#include "compute/Devices.h"

#include "compute/Backend.h"
#include "compute/CpuDevice.h"
#include "compute/GpuSetup.h"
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
    /// Throws std::runtime_error with what to do if there are no devices.
    std::vector<Device> (*list)();
};

std::vector<Device> askModule(const std::string& name)
{
    std::vector<Device> devices;
    moduleFunction<DeviceLister>(name, "listStrataDevices")(devices);
    return devices;
}

std::vector<Device> cudaDevices()
{
    if (!loadCudaDriver())
        throw std::runtime_error(cardMakers().contains(Maker::Nvidia) ? cudaDriverAdvice()
                                                                      : "There is no NVIDIA card.");
    if (!canLoadModule("cuda"))
        loadFetchedCudaLibraries();
    try {
        return askModule("cuda");
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(cudaLibrariesAdvice(error.what()));
    }
}

std::vector<Device> openClDevices()
{
    if (!canLoadModule("opencl"))
        throw std::runtime_error("It needs CLBlast, which on Debian and Ubuntu is the package libclblast1.");
    return askModule("opencl");
}

std::array<GpuModule, 2> gpuModules()
{
    return {{{"cuda", "CUDA", cudaDevices}, {"opencl", "OpenCL", openClDevices}}};
}

std::vector<Device> devicesOf(const GpuModule& module)
{
    std::vector<Device> devices;
    try {
        devices = module.list();
    } catch (const std::runtime_error& error) {
        return {{.id = module.name, .description = std::string(module.title), .problem = error.what()}};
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
    adviseOnOpenCl(all, cardMakers());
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
