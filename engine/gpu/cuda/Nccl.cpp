#include "gpu/cuda/Nccl.h"

#include <fmt/core.h>
#include <nccl.h>

#include <stdexcept>

namespace strata::gpu::cuda {
namespace {

void require(ncclResult_t status)
{
    if (status != ncclSuccess)
        throw std::runtime_error(
            fmt::format("NCCL failed: {}. {}", ncclGetErrorString(status), ncclGetLastError(nullptr)));
}

/// All sums go in order on one stream of their own. A second communicator for the small ones could deadlock.
class Nccl final : public Collective {
public:
    Nccl(std::shared_ptr<const Context> context, CUstream work, const ncclUniqueId& id, int rank, int count)
        : m_context(std::move(context)), m_work(work)
    {
        require(ncclCommInitRank(&m_communicator, count, id, rank));
    }

    ~Nccl() override
    {
        m_context->use();
        // After a failure, the other replicas may never make the calls that ours wait for.
        if (std::uncaught_exceptions() > 0)
            ncclCommAbort(m_communicator);
        else
            ncclCommDestroy(m_communicator);
    }

    void sum(View values) override
    {
        beginSum(values);
        finishSums();
    }

    void beginSum(View values) override
    {
        m_context->use();
        follow(m_sums.get(), m_work, m_event.get());
        void* address = CudaBuffer::pointerTo(values);
        require(ncclAllReduce(address, address, values.size, ncclFloat32, ncclSum, m_communicator, m_sums.get()));
    }

    void finishSums() override
    {
        m_context->use();
        follow(m_work, m_sums.get(), m_event.get());
        ncclResult_t status = ncclSuccess;
        require(ncclCommGetAsyncError(m_communicator, &status));
        require(status);
    }

private:
    std::shared_ptr<const Context> m_context;
    CUstream m_work;
    Stream m_sums = newStream();
    Event m_event = newEvent();
    ncclComm_t m_communicator = nullptr;
};

} // namespace

std::string newNcclTicket()
{
    ncclUniqueId id;
    require(ncclGetUniqueId(&id));
    return {id.internal, sizeof id.internal};
}

std::unique_ptr<Collective> joinNccl(std::shared_ptr<const Context> context, CUstream work, const std::string& ticket,
                                     int rank, int count)
{
    ncclUniqueId id{};
    ticket.copy(id.internal, sizeof id.internal);
    context->use();
    return std::make_unique<Nccl>(std::move(context), work, id, rank, count);
}

} // namespace strata::gpu::cuda
