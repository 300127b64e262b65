#pragma once

#include "compute/Devices.h"
#include "gpu/Driver.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

/// OpenCL's devices and programs, which all of a process's backends share.
namespace strata::gpu::opencl {

/// Throws std::runtime_error, with words for a status of OpenCL or CLBlast.
void check(cl_int status, std::string_view action);

/// For the calls that return what they make, and give their status through the last argument.
auto make(std::string_view action, auto function, auto... arguments)
{
    cl_int status = CL_SUCCESS;
    const auto made = function(arguments..., &status);
    check(status, action);
    return made;
}

template <typename Value>
Value property(cl_device_id device, cl_device_info name)
{
    Value value{};
    check(clGetDeviceInfo(device, name, sizeof(Value), &value, nullptr), "describing the device");
    return value;
}

/// Those of every platform, with graphics cards first. Throws if there is none.
std::vector<cl_device_id> findDevices();
Device describe(cl_device_id device);
/// In floats. On NVIDIA's cards it is a quarter of the memory.
std::int64_t largestBufferOf(cl_device_id device);

struct Program {
    cl_context context = nullptr;
    cl_program kernels = nullptr;
};

/// Compiled once for each device and driver, and then read from the user's cache. It lasts as long as the process,
/// since CLBlast keeps its own programs by context.
Program programFor(cl_device_id device);

std::unique_ptr<Driver> openDriver(cl_device_id device);

} // namespace strata::gpu::opencl
