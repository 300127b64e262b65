#include "gpu/opencl/OpenCl.h"

#include "core/UserCache.h"
#include "gpu/Source.h"

#include <clblast.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <stdexcept>

namespace strata::gpu::opencl {
namespace {

constexpr const char* buildOptions = "-cl-std=CL1.2 -cl-denorms-are-zero";

std::string_view meaningOf(cl_int status)
{
    switch (status) {
    case CL_DEVICE_NOT_AVAILABLE: return "the device is not available";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "the device is out of memory";
    case CL_INVALID_BUFFER_SIZE: return "the device allows no buffer of that size";
    case CL_OUT_OF_RESOURCES: return "the device is out of resources, or was reset";
    case CL_OUT_OF_HOST_MEMORY: return "the computer is out of memory";
    case CL_BUILD_PROGRAM_FAILURE: return "the driver cannot compile the kernels";
    default: return "the driver reports an error";
    }
}

/// For the calls that are asked for a text's size, and then for the text.
std::string textFrom(auto function, auto... arguments)
{
    std::size_t size = 0;
    check(function(arguments..., 0, nullptr, &size), "describing the device");
    std::string text(size, '\0');
    check(function(arguments..., size, text.data(), nullptr), "describing the device");
    text.erase(text.find_last_not_of(std::string_view(" \n\0", 3)) + 1);
    return text;
}

bool isA(cl_device_id device, cl_device_type type)
{
    return (property<cl_device_type>(device, CL_DEVICE_TYPE) & type) != 0;
}

std::string problemOf(cl_device_id device)
{
    if (!property<cl_bool>(device, CL_DEVICE_AVAILABLE))
        return "Its driver reports it as not available.";
    if (!property<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE))
        return "Its driver has no compiler.";
    if (const std::string language = textFrom(clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_VERSION);
        language < "OpenCL C 1.2")
        return fmt::format("Its driver has {}, and Strata needs 1.2.", language);
    if (const auto threads = property<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE); threads < GroupSize)
        return fmt::format("It runs groups of {} threads, and Strata needs {}.", threads, int{GroupSize});
    return {};
}

using OwnedProgram = Owned<cl_program, clReleaseProgram>;

/// Null if the driver will not have it.
OwnedProgram load(cl_context context, cl_device_id device, const std::string& binary)
{
    const std::size_t size = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    OwnedProgram program(clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, nullptr));
    if (program && clBuildProgram(program.get(), 1, &device, buildOptions, nullptr, nullptr) != CL_SUCCESS)
        program.reset();
    return program;
}

OwnedProgram compile(cl_context context, cl_device_id device)
{
    const char* source = kernelSource().c_str();
    OwnedProgram program(make("reading the kernels", clCreateProgramWithSource, context, 1, &source, nullptr));
    if (clBuildProgram(program.get(), 1, &device, buildOptions, nullptr, nullptr) != CL_SUCCESS)
        throw std::runtime_error("The OpenCL driver cannot compile Strata's kernels: " +
                                 textFrom(clGetProgramBuildInfo, program.get(), device, CL_PROGRAM_BUILD_LOG));
    return program;
}

std::string binaryOf(cl_program program)
{
    std::size_t size = 0;
    check(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr), "saving the kernels");
    std::string binary(size, '\0');
    char* bytes = binary.data();
    check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes), nullptr),
          "saving the kernels");
    return binary;
}

} // namespace

void check(cl_int status, std::string_view action)
{
    if (status != CL_SUCCESS)
        throw std::runtime_error(fmt::format("OpenCL failed while {}: {} ({}).", action, meaningOf(status), status));
}

std::vector<cl_device_id> findDevices()
{
    // Some drivers fail when two threads are the first to ask.
    static const std::vector<cl_device_id> all = [] {
        constexpr cl_uint most = 64;
        cl_uint count = 0;
        std::vector<cl_platform_id> platforms(most);
        platforms.resize(clGetPlatformIDs(most, platforms.data(), &count) == CL_SUCCESS ? std::min(count, most) : 0);
        if (platforms.empty())
            throw std::runtime_error("No OpenCL driver is installed.");
        std::vector<cl_device_id> devices;
        for (cl_platform_id platform : platforms) {
            std::vector<cl_device_id> own(most);
            if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, most, own.data(), &count) == CL_SUCCESS)
                devices.insert(devices.end(), own.begin(), own.begin() + std::min(count, most));
        }
        if (devices.empty())
            throw std::runtime_error("No OpenCL driver finds a device.");
        std::ranges::stable_partition(devices, [](cl_device_id device) { return isA(device, CL_DEVICE_TYPE_GPU); });
        return devices;
    }();
    return all;
}

std::int64_t largestBufferOf(cl_device_id device)
{
    constexpr cl_ulong reachOfClBlast = INT32_MAX; // Its offsets have 32 bits.
    return static_cast<std::int64_t>(
        std::min(property<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE) / sizeof(float), reachOfClBlast));
}

Device describe(cl_device_id device)
{
    const std::string name = textFrom(clGetDeviceInfo, device, CL_DEVICE_NAME);
    return {.description = name + (isA(device, CL_DEVICE_TYPE_CPU) ? ", OpenCL on the processor" : ", OpenCL"),
            .memory = static_cast<std::int64_t>(property<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE)),
            .problem = problemOf(device),
            .identity = fmt::format("{}, {}, driver {}, CLBlast {}.{}.{}, {}", name,
                                    textFrom(clGetDeviceInfo, device, CL_DEVICE_VERSION),
                                    textFrom(clGetDeviceInfo, device, CL_DRIVER_VERSION), CLBLAST_VERSION_MAJOR,
                                    CLBLAST_VERSION_MINOR, CLBLAST_VERSION_PATCH, kernelVersion()),
            .maker = Maker(isA(device, CL_DEVICE_TYPE_GPU) ? property<cl_uint>(device, CL_DEVICE_VENDOR_ID) : 0)};
}

Program programFor(cl_device_id device)
{
    static std::mutex mutex;
    static auto& programs = *new std::map<cl_device_id, Program>; // At exit, a driver may be gone before us.
    const std::scoped_lock lock(mutex);
    if (const auto found = programs.find(device); found != programs.end())
        return found->second;

    Owned<cl_context, clReleaseContext> context(
        make("opening the device", clCreateContext, nullptr, 1, &device, nullptr, nullptr));
    const std::string key = describe(device).identity + buildOptions;
    const std::optional<std::string> cached = recallCached("kernels", key);
    OwnedProgram kernels = cached ? load(context.get(), device, *cached) : nullptr;
    if (!kernels) {
        kernels = compile(context.get(), device);
        keepCached("kernels", key, binaryOf(kernels.get()));
    }
    return programs[device] = {context.release(), kernels.release()};
}

} // namespace strata::gpu::opencl
