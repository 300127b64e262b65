#include "gpu/cuda/Cuda.h"

#include "gpu/Source.h"
#include "gpu/cuda/Compiler.h"
#include "gpu/cuda/Cudnn.h"

#include <cublas_v2.h>
#include <fmt/core.h>

#include <array>
#include <bit>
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

void check(CUresult status, std::string_view action)
{
    if (status == CUDA_SUCCESS)
        return;
    const char* words = nullptr;
    cuGetErrorString(status, &words);
    throw std::runtime_error(fmt::format("CUDA failed while {}: {} ({}).", action,
                                         words ? words : "the driver reports an error", static_cast<int>(status)));
}

Context::Context(CUdevice device) : m_device(device)
{
    check(cuDevicePrimaryCtxRetain(&m_context, device), "opening the card");
    use();
}

Context::~Context()
{
    cuDevicePrimaryCtxRelease(m_device);
}

void Context::requireUnspoiled() const
{
    if (m_isSpoiled)
        throw std::runtime_error("A sum between the cards was given up, since one of them or their link failed.");
}

Stream newStream()
{
    CUstream stream = nullptr;
    check(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), "opening the card");
    return Stream(stream);
}

Event newEvent()
{
    CUevent event = nullptr;
    check(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING), "opening the card");
    return Event(event);
}

void follow(CUstream follower, CUstream leader, CUevent event)
{
    check(cuEventRecord(event, leader), "computing");
    check(cuStreamWaitEvent(follower, event, 0), "computing");
}

CudaBuffer::CudaBuffer(std::shared_ptr<const Context> context, std::int64_t floats)
    : Buffer(floats), m_context(std::move(context))
{
    m_context->use();
    check(cuMemAlloc(&m_address, std::max<std::int64_t>(floats, 1) * sizeof(float)), "allocating memory");
}

CudaBuffer::~CudaBuffer()
{
    m_context->use();
    cuCtxSynchronize();
    cuMemFree(m_address);
}

CUdeviceptr CudaBuffer::addressOf(View view)
{
    return view ? static_cast<CudaBuffer*>(view.buffer)->m_address + view.offset * sizeof(float) : 0;
}

void* CudaBuffer::pointerTo(View view)
{
    return std::bit_cast<void*>(addressOf(view));
}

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
            .identity = fmt::format("{}, {}", name.data(), versions())};
}

} // namespace strata::gpu::cuda
