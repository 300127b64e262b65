#include "compute/GpuSetup.h"

#include "core/Places.h"

#include <fmt/core.h>

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

namespace strata {
namespace {

std::uint32_t hexadecimalIn(const std::filesystem::path& file)
{
    std::uint32_t number = 0;
    std::ifstream(file) >> std::hex >> number;
    return number;
}

std::string cudaInstaller()
{
    return installedFile("share/strata/install-cuda.sh");
}

std::string_view openClAdvice(Maker maker)
{
    if (maker == Maker::Amd)
        return "The AMD card needs the package mesa-opencl-icd, 23.1 or later. On Debian 12, take it from "
               "bookworm-backports. Then start Strata again.";
    return "The Intel graphics need the package intel-opencl-icd, or on Debian 13, mesa-opencl-icd. Then start Strata "
           "again.";
}

} // namespace

std::set<Maker> cardMakers(const std::filesystem::path& pciDevices)
{
    constexpr std::uint32_t displayController = 3;
    std::set<Maker> makers;
    std::error_code noBus;
    for (const std::filesystem::directory_entry& device : std::filesystem::directory_iterator(pciDevices, noBus)) {
        const auto maker = Maker(hexadecimalIn(device.path() / "vendor"));
        if (hexadecimalIn(device.path() / "class") >> 16 == displayController &&
            (maker == Maker::Amd || maker == Maker::Intel || maker == Maker::Nvidia))
            makers.insert(maker);
    }
    return makers;
}

void adviseOnOpenCl(std::vector<Device>& devices, const std::set<Maker>& cards)
{
    for (const Maker maker : {Maker::Amd, Maker::Intel}) {
        const auto serves = [&](const Device& device) { return device.maker == maker && device.problem.empty(); };
        if (!cards.contains(maker) || std::ranges::any_of(devices, serves))
            continue;
        if (devices.back().id != "opencl")
            devices.push_back({.id = "opencl", .description = "OpenCL"});
        std::string& problem = devices.back().problem;
        problem += fmt::format("{}{}", problem.empty() ? "" : " ", openClAdvice(maker));
    }
}

std::string cudaDriverAdvice()
{
    return fmt::format(
        "The NVIDIA card needs NVIDIA's driver, 525 or later. On Debian, add contrib, non-free and non-free-firmware "
        "to apt's sources, and install linux-headers-amd64, nvidia-driver and libcuda1. On Ubuntu, run \"sudo "
        "ubuntu-drivers install\". Then restart the computer, and run \"{}\" for CUDA's libraries.",
        cudaInstaller());
}

std::string cudaLibrariesAdvice(const std::string& error)
{
    if (error.find("cannot open shared object") == std::string::npos)
        return error;
    if (error.find("libstrata-cuda.so") != std::string::npos)
        return fmt::format("This copy of Strata was built without CUDA. Run \"{}\" to download NVIDIA's libraries, and "
                           "then ./run.sh in Strata's checkout.",
                           cudaInstaller());
    if (error.find(".so.13") != std::string::npos)
        return "This copy of Strata needs NVIDIA's libraries for CUDA 13. " + error;
    return fmt::format("NVIDIA's libraries are missing. Run \"{}\" to download them, and start Strata again.",
                       cudaInstaller());
}

bool loadCudaDriver()
{
    return dlopen("libcuda.so.1", RTLD_NOW | RTLD_GLOBAL) != nullptr;
}

void loadFetchedCudaLibraries()
{
    if (userDataFolder().empty())
        return;
    // Each finds what it needs in turn beside itself.
    for (const char* library : {"cublas/lib/libcublas.so.12", "cuda_nvrtc/lib/libnvrtc.so.12",
                                "cudnn/lib/libcudnn.so.9", "nccl/lib/libnccl.so.2"})
        dlopen((userDataFolder() / "cuda/nvidia" / library).c_str(), RTLD_NOW);
}

void enableMesaDevices()
{
    setenv("RUSTICL_ENABLE", "radeonsi,iris", 0);
}

} // namespace strata
