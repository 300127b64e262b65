#include "gpu/Source.h"
#include "gpu/opencl/OpenCl.h"

#include <clblast.h>

#include <algorithm>
#include <mutex>
#include <unordered_map>

namespace strata::gpu::opencl {
namespace {

using Memory = Owned<cl_mem, clReleaseMemObject>;
using Queue = Owned<cl_command_queue, clReleaseCommandQueue>;
using Event = Owned<cl_event, clReleaseEvent>;
using Kernel = Owned<cl_kernel, clReleaseKernel>;

/// From the cube of this many multiplications on, CLBlast repacks matrices for its faster kernel. It is fixed here,
/// so that the self-test reaches both of its ways on every device.
constexpr std::size_t repackedSize = 512;

std::size_t bytesOf(std::int64_t floats)
{
    return floats * sizeof(float);
}

Memory newMemory(cl_context context, cl_mem_flags flags, std::int64_t floats)
{
    return Memory(
        make("allocating memory", clCreateBuffer, context, flags, bytesOf(std::max<std::int64_t>(floats, 1)), nullptr));
}

void checkProduct(clblast::StatusCode status)
{
    check(static_cast<cl_int>(status), "multiplying matrices with CLBlast");
}

/// OpenCL cannot tell what is free, so buffers keep count.
class ClBuffer final : public Buffer {
public:
    ClBuffer(cl_context context, std::int64_t floats, std::shared_ptr<std::int64_t> usedBytes)
        : Buffer(floats), m_memory(newMemory(context, CL_MEM_READ_WRITE, floats)), m_usedBytes(std::move(usedBytes))
    {
        *m_usedBytes += bytesOf(floats);
    }
    ~ClBuffer() override { *m_usedBytes -= bytesOf(view().size); }

    static cl_mem of(View view) { return view ? static_cast<ClBuffer*>(view.buffer)->m_memory.get() : nullptr; }

private:
    Memory m_memory;
    std::shared_ptr<std::int64_t> m_usedBytes;
};

class ClStage final : public Stage {
public:
    ClStage(cl_context context, cl_command_queue work, cl_command_queue transfers, std::int64_t floats)
        : m_work(work),
          m_transfers(transfers),
          m_pinned(newMemory(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, floats)),
          m_landing(newMemory(context, CL_MEM_READ_WRITE, floats)),
          m_values(make("pinning memory", clEnqueueMapBuffer, transfers, m_pinned.get(), CL_TRUE, CL_MAP_WRITE, 0,
                        bytesOf(floats), 0, nullptr, nullptr))
    {
    }

    ~ClStage() override
    {
        clEnqueueUnmapMemObject(m_transfers, m_pinned.get(), m_values, 0, nullptr, nullptr);
        clFinish(m_transfers);
    }

    float* acquire() override
    {
        if (cl_event landed = m_landed.get())
            check(clWaitForEvents(1, &landed), "computing");
        return static_cast<float*>(m_values);
    }

    void send(View to) override
    {
        cl_event arrived = nullptr;
        check(clEnqueueWriteBuffer(m_transfers, m_landing.get(), CL_FALSE, 0, bytesOf(to.size), m_values, 0, nullptr,
                                   &arrived),
              "uploading");
        const Event arrival(arrived);
        check(clFlush(m_transfers), "uploading");
        cl_event landed = nullptr;
        check(clEnqueueCopyBuffer(m_work, m_landing.get(), ClBuffer::of(to), 0, bytesOf(to.offset), bytesOf(to.size), 1,
                                  &arrived, &landed),
              "uploading");
        m_landed.reset(landed);
        check(clFlush(m_work), "uploading");
    }

private:
    cl_command_queue m_work;
    cl_command_queue m_transfers;
    Memory m_pinned;
    Memory m_landing;
    void* m_values;
    Event m_landed;
};

class ClDriver final : public Driver {
public:
    explicit ClDriver(cl_device_id device)
        : m_device(describe(device)),
          m_largestBuffer(largestBufferOf(device)),
          m_program(programFor(device)),
          m_work(make("opening the device", clCreateCommandQueue, m_program.context, device, 0)),
          m_transfers(make("opening the device", clCreateCommandQueue, m_program.context, device, 0))
    {
        const std::scoped_lock lock(clBlast());
        checkProduct(clblast::OverrideParameters(device, "GemmRoutine", clblast::Precision::kSingle,
                                                 {{"XGEMM_MIN_INDIRECT_SIZE", repackedSize}}));
    }
    ~ClDriver() override { clFinish(m_work.get()); }

    std::string description() const override { return m_device.description; }
    std::string identity() const override { return m_device.identity; }
    Precision precision() const override { return Precision::Fp32; }

    std::int64_t freeBytes() const override { return std::max<std::int64_t>(m_device.memory - *m_usedBytes, 0); }
    std::int64_t largestBuffer() const override { return m_largestBuffer; }

    std::unique_ptr<Buffer> allocate(std::int64_t floats) override
    {
        return std::make_unique<ClBuffer>(m_program.context, floats, m_usedBytes);
    }

    std::unique_ptr<Stage> newStage(std::int64_t floats) override
    {
        return std::make_unique<ClStage>(m_program.context, m_work.get(), m_transfers.get(), floats);
    }

    void download(View from, float* to) override
    {
        check(clEnqueueReadBuffer(m_work.get(), ClBuffer::of(from), CL_TRUE, bytesOf(from.offset), bytesOf(from.size),
                                  to, 0, nullptr, nullptr),
              "computing");
    }

    void finish() override { check(clFinish(m_work.get()), "computing"); }

    void launch(std::string_view name, std::int64_t groups, std::span<const Argument> arguments) override
    {
        Kernel& kernel = m_kernels[name];
        if (!kernel)
            kernel.reset(make("finding a kernel", clCreateKernel, m_program.kernels, std::string(name).c_str()));
        cl_uint index = 0;
        const auto pass = [&](std::size_t size, const void* value) {
            check(clSetKernelArg(kernel.get(), index++, size, value), "preparing a kernel");
        };
        for (const Argument& argument : arguments) {
            if (argument.value.empty()) {
                cl_mem memory = ClBuffer::of(argument.array);
                pass(sizeof(cl_mem), static_cast<const void*>(&memory));
                pass(sizeof argument.array.offset, &argument.array.offset);
            } else {
                pass(argument.value.size(), argument.value.data());
            }
        }
        const std::size_t groupSize = GroupSize;
        const std::size_t threads = groups * groupSize;
        check(clEnqueueNDRangeKernel(m_work.get(), kernel.get(), 1, nullptr, &threads, &groupSize, 0, nullptr, nullptr),
              "launching a kernel");
        // A driver may hold work back until it is flushed, and each flush costs a call of the system.
        constexpr int launchesPerFlush = 8;
        if (++m_launches % launchesPerFlush == 0)
            check(clFlush(m_work.get()), "launching a kernel");
    }

    void multiply(const MatrixProduct& product, int count, Matrices left, Matrices right, Matrices result) override
    {
        using clblast::Transpose;
        constexpr auto layout = clblast::Layout::kRowMajor;
        const Transpose ofLeft = product.transposeLeft ? Transpose::kYes : Transpose::kNo;
        const Transpose ofRight = product.transposeRight ? Transpose::kYes : Transpose::kNo;
        const float kept = product.accumulate ? 1 : 0;
        const std::size_t rows = product.rows, columns = product.columns, depth = product.depth;
        cl_command_queue queue = m_work.get();
        const std::scoped_lock lock(clBlast());
        if (rows * columns * depth < repackedSize * repackedSize * repackedSize) {
            result.matrixStride = std::max<std::int64_t>(result.matrixStride, 1); // It refuses 0, even for one.
            checkProduct(clblast::GemmStridedBatched(
                layout, ofLeft, ofRight, rows, columns, depth, 1.0F, ClBuffer::of(left.values), left.values.offset,
                left.rowStride, left.matrixStride, ClBuffer::of(right.values), right.values.offset, right.rowStride,
                right.matrixStride, kept, ClBuffer::of(result.values), result.values.offset, result.rowStride,
                result.matrixStride, count, &queue));
            return;
        }
        // One at a time: when it repacks, the batched routine ignores the offset of a matrix that fills its tiles.
        for (int index = 0; index < count; ++index) {
            const auto start = [&](const Matrices& side) { return side.values.offset + index * side.matrixStride; };
            std::size_t bytes = 0;
            checkProduct(clblast::GemmTempBufferSize<float>(layout, ofLeft, ofRight, rows, columns, depth, start(left),
                                                            left.rowStride, start(right), right.rowStride,
                                                            start(result), result.rowStride, &queue, bytes));
            checkProduct(clblast::Gemm(layout, ofLeft, ofRight, rows, columns, depth, 1.0F, ClBuffer::of(left.values),
                                       start(left), left.rowStride, ClBuffer::of(right.values), start(right),
                                       right.rowStride, kept, ClBuffer::of(result.values), start(result),
                                       result.rowStride, &queue, nullptr,
                                       ClBuffer::of(m_repacked.take(ceilDivide(bytes, sizeof(float))))));
        }
    }

private:
    /// So that replicas neither compile a routine twice nor meet its settings half changed.
    static std::mutex& clBlast()
    {
        static std::mutex mutex;
        return mutex;
    }

    Device m_device;
    std::int64_t m_largestBuffer;
    Program m_program;
    Queue m_work;
    Queue m_transfers;
    std::unordered_map<std::string_view, Kernel> m_kernels;
    std::uint64_t m_launches = 0;
    std::shared_ptr<std::int64_t> m_usedBytes = std::make_shared<std::int64_t>(0);
    Scratch m_repacked{*this};
};

} // namespace

std::unique_ptr<Driver> openDriver(cl_device_id device)
{
    return std::make_unique<ClDriver>(device);
}

} // namespace strata::gpu::opencl
