#include "gpu/Source.h"
#include "gpu/cuda/Cards.h"
#include "gpu/cuda/Compiler.h"
#include "gpu/cuda/Cudnn.h"
#include "gpu/cuda/Nccl.h"

#include <cublas_v2.h>
#include <fmt/core.h>

#include <stdexcept>
#include <unordered_map>

namespace strata::gpu::cuda {
namespace {

void require(cublasStatus_t status)
{
    if (status != CUBLAS_STATUS_SUCCESS)
        throw std::runtime_error(fmt::format("cuBLAS failed: {}.", cublasGetStatusString(status)));
}

cublasComputeType_t computeTypeFor(Precision precision)
{
    if (precision == Precision::Fp32)
        return CUBLAS_COMPUTE_32F;
    return precision == Precision::Tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F_FAST_16BF;
}

class CudaStage final : public Stage {
public:
    CudaStage(const std::shared_ptr<const Context>& context, CUstream work, CUstream transfers, std::int64_t floats)
        : m_context(context), m_work(work), m_transfers(transfers), m_landing(context, floats)
    {
        check(cuMemAllocHost(&m_pinned, floats * sizeof(float)), "pinning memory");
    }

    ~CudaStage() override
    {
        m_context->use();
        cuEventSynchronize(m_landed.get());
        cuMemFreeHost(m_pinned);
    }

    float* acquire() override
    {
        m_context->use();
        check(cuEventSynchronize(m_landed.get()), "computing"); // At once, if it was never recorded.
        return static_cast<float*>(m_pinned);
    }

    void send(View to) override
    {
        const CUdeviceptr landing = CudaBuffer::addressOf(m_landing.view());
        const std::size_t bytes = to.size * sizeof(float);
        check(cuMemcpyHtoDAsync(landing, m_pinned, bytes, m_transfers), "uploading");
        follow(m_work, m_transfers, m_arrived.get());
        check(cuMemcpyDtoDAsync(CudaBuffer::addressOf(to), landing, bytes, m_work), "uploading");
        check(cuEventRecord(m_landed.get(), m_work), "uploading");
    }

private:
    std::shared_ptr<const Context> m_context;
    CUstream m_work;
    CUstream m_transfers;
    CudaBuffer m_landing;
    Event m_arrived = newEvent();
    Event m_landed = newEvent();
    void* m_pinned = nullptr;
};

class CudaDriver final : public Driver {
public:
    CudaDriver(Device described, CUdevice device, Precision precision)
        : m_device(std::move(described)), m_precision(precision), m_context(std::make_shared<Context>(device))
    {
        CUmodule module = nullptr;
        check(cuModuleLoadData(&module, compiledKernels(architectureOf(device)).data()), "loading the kernels");
        m_module.reset(module);
        cublasHandle_t cublas = nullptr;
        require(cublasCreate(&cublas));
        m_cublas.reset(cublas);
        require(cublasSetStream(cublas, m_work.get()));
    }

    ~CudaDriver() override
    {
        m_context->use();
        cuStreamSynchronize(m_work.get());
    }

    std::string description() const override { return m_device.description; }
    std::string identity() const override { return m_device.identity; }
    Precision precision() const override { return m_precision; }

    std::int64_t freeBytes() const override
    {
        m_context->use();
        std::size_t free = 0;
        std::size_t total = 0;
        check(cuMemGetInfo(&free, &total), "measuring memory");
        return static_cast<std::int64_t>(free);
    }

    std::unique_ptr<Buffer> allocate(std::int64_t floats) override
    {
        return std::make_unique<CudaBuffer>(m_context, floats);
    }

    std::unique_ptr<Stage> newStage(std::int64_t floats) override
    {
        return std::make_unique<CudaStage>(m_context, m_work.get(), m_transfers.get(), floats);
    }

    void download(View from, float* to) override
    {
        // A copy to memory that is not pinned would wait inside the driver, where it can hold up other replicas.
        finish();
        check(cuMemcpyDtoHAsync(to, CudaBuffer::addressOf(from), from.size * sizeof(float), m_work.get()),
              "downloading");
        finish();
    }

    void finish() override
    {
        m_context->use();
        check(cuStreamSynchronize(m_work.get()), "computing");
        m_context->requireUnspoiled();
    }

    void launch(std::string_view name, std::int64_t groups, std::span<const Argument> arguments) override
    {
        m_context->use();
        CUfunction& kernel = m_kernels[name];
        if (!kernel)
            check(cuModuleGetFunction(&kernel, m_module.get(), std::string(name).c_str()), "finding a kernel");
        std::int64_t noOffset = 0; // It is in the address.
        m_addresses.resize(arguments.size());
        m_parameters.clear();
        for (std::size_t index = 0; index < arguments.size(); ++index) {
            if (arguments[index].value.empty()) {
                m_addresses[index] = CudaBuffer::addressOf(arguments[index].array);
                m_parameters.push_back(&m_addresses[index]);
                m_parameters.push_back(&noOffset);
            } else {
                m_parameters.push_back(const_cast<std::byte*>(arguments[index].value.data()));
            }
        }
        check(cuLaunchKernel(kernel, groups, 1, 1, GroupSize, 1, 1, 0, m_work.get(), m_parameters.data(), nullptr),
              "launching a kernel");
    }

    /// cuBLAS reads a row-major matrix as its transpose, so the two sides change places.
    void multiply(const MatrixProduct& product, int count, Matrices left, Matrices right, Matrices result) override
    {
        m_context->use();
        const float one = 1;
        const float kept = product.accumulate ? 1 : 0;
        require(cublasGemmStridedBatchedEx(
            m_cublas.get(), product.transposeRight ? CUBLAS_OP_T : CUBLAS_OP_N,
            product.transposeLeft ? CUBLAS_OP_T : CUBLAS_OP_N, product.columns, product.rows, product.depth, &one,
            CudaBuffer::pointerTo(right.values), CUDA_R_32F, right.rowStride, right.matrixStride,
            CudaBuffer::pointerTo(left.values), CUDA_R_32F, left.rowStride, left.matrixStride, &kept,
            CudaBuffer::pointerTo(result.values), CUDA_R_32F, result.rowStride, result.matrixStride, count,
            computeTypeFor(m_precision), CUBLAS_GEMM_DEFAULT));
    }

    bool convolve(Pass pass, const Convolution& shape, Format format, Operands operands) override
    {
        m_context->use();
        return m_cudnn.convolve(pass, shape, format, operands);
    }

    LibraryUse libraryUse() const override { return m_cudnn.use(); }

#ifdef STRATA_NCCL
    std::string newTicket() override { return newNcclTicket(); }

    std::unique_ptr<Collective> join(const std::string& ticket, int rank, int count) override
    {
        return joinNccl(m_context, m_work.get(), ticket, rank, count);
    }
#endif

private:
    Device m_device;
    Precision m_precision;
    std::shared_ptr<const Context> m_context;
    Stream m_work = newStream();
    Stream m_transfers = newStream();
    Owned<CUmodule, cuModuleUnload> m_module;
    Owned<cublasHandle_t, cublasDestroy> m_cublas;
    Cudnn m_cudnn{*this, m_work.get(), CudaBuffer::pointerTo, m_precision};
    std::unordered_map<std::string_view, CUfunction> m_kernels;
    std::vector<CUdeviceptr> m_addresses;
    std::vector<void*> m_parameters;
};

} // namespace

std::unique_ptr<Driver> openDriver(int index, Precision wish)
{
    CUdevice device = 0;
    check(cuDeviceGet(&device, index), "opening the card");
    constexpr int ampere = 80; // The first with TF32 and bfloat16.
    return std::make_unique<CudaDriver>(describe(index), device,
                                        architectureOf(device) >= ampere ? wish : Precision::Fp32);
}

} // namespace strata::gpu::cuda
