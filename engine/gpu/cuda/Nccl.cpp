#include "gpu/cuda/Nccl.h"

#include "gpu/cuda/Rendezvous.h"

#include <fmt/core.h>
#include <nccl.h>

#include <functional>
#include <mutex>
#include <stdexcept>
#include <thread>

namespace strata::gpu::cuda {
namespace {

void require(ncclResult_t status)
{
    if (status != ncclSuccess && status != ncclInProgress)
        throw std::runtime_error(
            fmt::format("NCCL failed: {}. {}", ncclGetErrorString(status), ncclGetLastError(nullptr)));
}

/// All sums go in order on one stream of their own. A second communicator for the small ones could deadlock.
/// The communicator never blocks, as NCCL allows it to be aborted only between calls.
class Nccl final : public Collective {
public:
    Nccl(std::shared_ptr<const Context> context, CUstream work, const std::string& ticket, int rank, int count)
        : m_neighbours(ticket), m_context(std::move(context)), m_work(work)
    {
        ncclUniqueId id{};
        ticket.copy(id.internal, sizeof id.internal);
        ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
        config.blocking = 0;
        ncclComm_t communicator = nullptr;
        const ncclResult_t status = ncclCommInitRankConfig(&communicator, count, id, rank, &config);
        m_communicator.reset(communicator);
        require(status);
        m_watchdog = std::jthread([this](const std::stop_token& stop) { watch(stop); });
        awaitCall();
    }

    ~Nccl() override
    {
        m_context->use();
        if (std::uncaught_exceptions() > 0 || cuStreamSynchronize(m_sums.get()) != CUDA_SUCCESS)
            m_neighbours.fail();
    }

    void sum(View values) override
    {
        beginSum(values);
        finishSums();
    }

    /// Allocating, freeing or loading a kernel can wait for every card of the process. If one card had begun a sum that
    /// the waiting thread was yet to begin, neither would end. So between the two meetings, no thread does anything
    /// else.
    void beginSum(View values) override
    {
        m_context->use();
        follow(m_sums.get(), m_work, m_event.get());
        void* address = CudaBuffer::pointerTo(values);
        meetNeighbours();
        require(call([&](ncclComm_t communicator) {
            return ncclAllReduce(address, address, values.size, ncclFloat32, ncclSum, communicator, m_sums.get());
        }));
        awaitCall();
        meetNeighbours();
    }

    void finishSums() override
    {
        m_context->use();
        follow(m_work, m_sums.get(), m_event.get());
    }

private:
    static ncclResult_t statusOf(ncclComm_t communicator)
    {
        ncclResult_t status = ncclSuccess;
        const ncclResult_t asked = ncclCommGetAsyncError(communicator, &status);
        return asked == ncclSuccess ? status : asked;
    }

    /// Throws if the watchdog has aborted the communicator.
    ncclResult_t call(const std::function<ncclResult_t(ncclComm_t)>& function)
    {
        const std::scoped_lock lock(m_mutex);
        m_context->requireUnspoiled();
        return function(m_communicator.get());
    }

    /// Until the last call is on its stream. The first ones connect the cards, and wait for all of them.
    void awaitCall()
    {
        ncclResult_t status = ncclSuccess;
        while ((status = call(statusOf)) == ncclInProgress)
            std::this_thread::sleep_for(std::chrono::microseconds(20));
        require(status);
    }

    void meetNeighbours()
    {
        if (!m_neighbours.meet())
            m_context->spoil();
        m_context->requireUnspoiled();
    }

    /// A sum waits for ever for a replica that has gone, unless its communicator is aborted.
    void watch(const std::stop_token& stop)
    {
        m_context->use();
        while (!stop.stop_requested()) {
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
            const std::scoped_lock lock(m_mutex);
            const ncclResult_t status = statusOf(m_communicator.get());
            if ((status != ncclSuccess && status != ncclInProgress) || m_neighbours.hasFailed()) {
                m_context->spoil();
                m_neighbours.fail(); // Aborting waits for the card, and so perhaps for theirs.
                m_communicator.reset();
                return;
            }
        }
    }

    /// The replicas in this process. Each has its seat before the communicator is ready.
    Rendezvous m_neighbours;
    std::shared_ptr<const Context> m_context;
    CUstream m_work;
    Stream m_sums = newStream();
    Event m_event = newEvent();
    std::mutex m_mutex;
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
