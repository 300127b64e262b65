#include "gpu/cuda/Nccl.h"

#include <fmt/core.h>
#include <nccl.h>

#include <map>
#include <mutex>
#include <stdexcept>
#include <thread>

namespace strata::gpu::cuda {
namespace {

void require(ncclResult_t status)
{
    if (status != ncclSuccess)
        throw std::runtime_error(
            fmt::format("NCCL failed: {}. {}", ncclGetErrorString(status), ncclGetLastError(nullptr)));
}

/// How many sums the first replica to leave has finished. Those of one ticket in this process share it.
using LastSum = std::atomic<std::int64_t>;

std::shared_ptr<LastSum> lastSumFor(const std::string& ticket)
{
    static std::mutex mutex;
    static std::map<std::string, std::shared_ptr<LastSum>> byTicket;
    const std::scoped_lock lock(mutex);
    return byTicket.try_emplace(ticket, std::make_shared<LastSum>(INT64_MAX)).first->second;
}

/// All sums go in order on one stream of their own. A second communicator for the small ones could deadlock.
class Nccl final : public Collective {
public:
    Nccl(std::shared_ptr<const Context> context, CUstream work, const std::string& ticket, int rank, int count)
        : m_context(std::move(context)), m_work(work), m_lastSum(lastSumFor(ticket))
    {
        ncclUniqueId id{};
        ticket.copy(id.internal, sizeof id.internal);
        ncclComm_t communicator = nullptr;
        require(ncclCommInitRank(&communicator, count, id, rank));
        m_communicator.reset(communicator);
        m_watchdog = std::jthread([this](const std::stop_token& stop) { watch(stop); });
    }

    ~Nccl() override
    {
        m_context->use();
        const bool finished = std::uncaught_exceptions() == 0 && cuStreamSynchronize(m_sums.get()) == CUDA_SUCCESS;
        *m_lastSum = finished ? std::min(m_begun, m_lastSum->load()) : 0;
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
        const std::scoped_lock lock(m_mutex);
        m_context->requireUnspoiled();
        ++m_begun;
        require(ncclAllReduce(address, address, values.size, ncclFloat32, ncclSum, m_communicator.get(), m_sums.get()));
    }

    void finishSums() override
    {
        m_context->use();
        follow(m_work, m_sums.get(), m_event.get());
    }

private:
    /// A sum waits for ever for a replica that has gone, unless its communicator is aborted.
    void watch(const std::stop_token& stop)
    {
        m_context->use();
        while (!stop.stop_requested()) {
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
            const std::scoped_lock lock(m_mutex);
            ncclResult_t status = ncclSuccess;
            ncclCommGetAsyncError(m_communicator.get(), &status);
            if (status != ncclSuccess || m_begun > *m_lastSum) {
                m_context->spoil();
                m_communicator.reset();
                return;
            }
        }
    }

    std::shared_ptr<const Context> m_context;
    CUstream m_work;
    Stream m_sums = newStream();
    Event m_event = newEvent();
    std::shared_ptr<LastSum> m_lastSum;
    std::mutex m_mutex;
    std::int64_t m_begun = 0;
    Owned<ncclComm_t, ncclCommAbort> m_communicator;
    std::jthread m_watchdog;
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
    context->use();
    return std::make_unique<Nccl>(std::move(context), work, ticket, rank, count);
}

} // namespace strata::gpu::cuda
