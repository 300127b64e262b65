#include "gpu/cuda/Cards.h"

#include "gpu/Source.h"
#include "gpu/cuda/Compiler.h"
#include "gpu/cuda/Cudnn.h"

#include <cublas_v2.h>
#include <fmt/core.h>

#include <array>
#include <fstream>
#include <stdexcept>

namespace strata::gpu::cuda {
namespace {

int attribute(CUdevice device, CUdevice_attribute name)
{
    int value = 0;
    check(cuDeviceGetAttribute(&value, name, device), "describing the card");
    return value;
}

std::string versions()
{
    int driver = 0;
    check(cuDriverGetVersion(&driver), "describing the card");
    std::string release; // Several releases of the driver have one version of CUDA.
    std::getline(std::ifstream("/sys/module/nvidia/version"), release);
    const auto ofCublas = [](libraryPropertyType part) {
        int value = 0;
        cublasGetProperty(part, &value);
        return value;
    };
    return fmt::format("driver {} for CUDA {}, cuBLAS {}.{}.{}, cuDNN {}, {}, {}", release, driver,
                       ofCublas(MAJOR_VERSION), ofCublas(MINOR_VERSION), ofCublas(PATCH_LEVEL), cudnnGetVersion(),
                       compilerVersion(), kernelVersion());
}

std::string problemOf(CUdevice device)
{
    int driver = 0;
    check(cuDriverGetVersion(&driver), "describing the card");
    if (driver / 1000 < CUDA_VERSION / 1000)
        return fmt::format("Its driver has CUDA {}, and Strata was built for {}. Update the driver.", driver / 1000,
                           CUDA_VERSION / 1000);
    if (const int architecture = architectureOf(device); !canCompileFor(architecture))
        return fmt::format("{} does not compile for its compute capability, {}.{}. Use it through OpenCL.",
                           compilerVersion(), architecture / 10, architecture % 10);
    if (attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) == CU_COMPUTEMODE_PROHIBITED)
        return "Its compute mode is set to prohibited.";
    return {};
}

} // namespace

int countDevices()
{
    const CUresult status = cuInit(0);
    if (status == CUDA_ERROR_NO_DEVICE)
        throw std::runtime_error("NVIDIA's driver finds no card.");
    check(status, "starting the driver");
    int count = 0;
    check(cuDeviceGetCount(&count), "counting the cards");
    return count;
}

int architectureOf(CUdevice device)
{
    return 10 * attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
           attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

/// Makes no context, which would take memory on every card.
Device describe(int index)
{
    CUdevice device = 0;
    std::array<char, 256> name{};
    std::size_t memory = 0;
    check(cuDeviceGet(&device, index), "describing the card");
    check(cuDeviceGetName(name.data(), name.size(), device), "describing the card");
    check(cuDeviceTotalMem(&memory, device), "describing the card");
    return {.description = fmt::format("{}, CUDA", name.data()),
            .memory = static_cast<std::int64_t>(memory),
            .problem = problemOf(device),
            .identity = fmt::format("{}, {}", name.data(), versions()),
            .maker = Maker::Nvidia};
}

} // namespace strata::gpu::cuda
