#include "gpu/cuda/Cuda.h"

#include <fmt/core.h>

#include <bit>
#include <stdexcept>

namespace strata::gpu::cuda {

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

} // namespace strata::gpu::cuda
