#pragma once

#include "gpu/Driver.h"

#include <cuda.h>

#include <atomic>

/// What the CUDA driver's parts share.
namespace strata::gpu::cuda {

/// Throws std::runtime_error with the driver's words.
void check(CUresult status, std::string_view action);

/// A card's primary context, which NVIDIA's libraries use too.
class Context {
public:
    explicit Context(CUdevice device);
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context();

    /// Makes it this thread's, which may have used another card meanwhile. A failure shows in the next call.
    void use() const { cuCtxSetCurrent(m_context); }

    /// After an aborted sum, no value on the card may reach a checkpoint.
    void spoil() const { m_isSpoiled = true; }
    void requireUnspoiled() const;

private:
    mutable std::atomic<bool> m_isSpoiled = false;
    CUdevice m_device;
    CUcontext m_context = nullptr;
};

using Stream = Owned<CUstream, cuStreamDestroy>;
using Event = Owned<CUevent, cuEventDestroy>;

Stream newStream();
Event newEvent();
/// What comes next on `follower` waits for all that is on `leader` now.
void follow(CUstream follower, CUstream leader, CUevent event);

class CudaBuffer final : public Buffer {
public:
    CudaBuffer(std::shared_ptr<const Context> context, std::int64_t floats);
    ~CudaBuffer() override;

    /// 0 for an empty view.
    static CUdeviceptr addressOf(View view);
    static void* pointerTo(View view);

private:
    std::shared_ptr<const Context> m_context;
    CUdeviceptr m_address = 0;
};

} // namespace strata::gpu::cuda
