#include "core/Module.h"
#include "parallel/Team.h"

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <thread>

namespace strata {
namespace {

using namespace std::chrono_literals;

/// MPI's own wait spins, which would take cores from the leader while it validates or rests.
/// Naps that grow with the wait add a fiftieth to it at most.
void waitPatiently(MPI_Request& request)
{
    const auto start = std::chrono::steady_clock::now();
    int done = 0;
    for (MPI_Test(&request, &done, MPI_STATUS_IGNORE); !done; MPI_Test(&request, &done, MPI_STATUS_IGNORE)) {
        if (const auto waited = std::chrono::steady_clock::now() - start; waited > 5ms)
            std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 50, 20ms));
    }
}

int countSharersOfCores(MPI_Comm machine)
{
    int processes = 0;
    MPI_Comm_size(machine, &processes);
    cpu_set_t own;
    CPU_ZERO(&own);
    sched_getaffinity(0, sizeof own, &own);
    std::vector<cpu_set_t> all(processes);
    MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, machine);
    const auto overlaps = [&](cpu_set_t other) {
        CPU_AND(&other, &other, &own);
        return CPU_COUNT(&other) > 0;
    };
    return std::max(static_cast<int>(std::ranges::count_if(all, overlaps)), 1);
}

/// No result is checked, because by default any error in MPI ends the whole job.
class MpiTeam final : public ProcessTeam {
public:
    MpiTeam()
    {
        int granted = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &granted);
        MPI_Comm_rank(MPI_COMM_WORLD, &m_rank);
        MPI_Comm_size(MPI_COMM_WORLD, &m_size);
        MPI_Comm machine = MPI_COMM_NULL;
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, m_rank, MPI_INFO_NULL, &machine);
        MPI_Comm_rank(machine, &m_localRank);
        m_sharersOfCores = countSharersOfCores(machine);
        MPI_Comm_free(&machine);
    }

    ~MpiTeam() override
    {
        if (m_abandoned)
            abort();
        MPI_Finalize();
    }

    int rank() const override { return m_rank; }
    int size() const override { return m_size; }
    int localRank() const override { return m_localRank; }
    int sharersOfCores() const override { return m_sharersOfCores; }

    void broadcast(std::span<std::byte> bytes) override
    {
        constexpr std::size_t fitsOnePacket = 1024;
        if (bytes.size() <= fitsOnePacket) {
            MPI_Request request = MPI_REQUEST_NULL;
            MPI_Ibcast(bytes.data(), countOf(bytes), MPI_BYTE, 0, MPI_COMM_WORLD, &request);
            waitPatiently(request);
            return;
        }
        constexpr std::size_t fitsAnInt = 1 << 30;
        for (std::size_t done = 0; done < bytes.size(); done += fitsAnInt) {
            const std::span<std::byte> piece = bytes.subspan(done, std::min(bytes.size() - done, fitsAnInt));
            MPI_Bcast(piece.data(), countOf(piece), MPI_BYTE, 0, MPI_COMM_WORLD);
        }
    }

    std::vector<std::string> gather(const std::string& own) override
    {
        const int length = countOf(own);
        std::vector<int> lengths(m_size);
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Iallgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, MPI_COMM_WORLD, &request);
        waitPatiently(request);

        std::vector<int> starts(m_size);
        std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
        std::string joined(starts.back() + lengths.back(), '\0');
        MPI_Allgatherv(own.data(), length, MPI_CHAR, joined.data(), lengths.data(), starts.data(), MPI_CHAR,
                       MPI_COMM_WORLD);
        std::vector<std::string> all(m_size);
        for (int rank = 0; rank < m_size; ++rank)
            all[rank] = joined.substr(starts[rank], lengths[rank]);
        return all;
    }

    void sum(std::span<float> values) override
    {
        MPI_Allreduce(MPI_IN_PLACE, values.data(), countOf(values), MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    }

    void beginSum(std::span<float> values) override
    {
        MPI_Iallreduce(MPI_IN_PLACE, values.data(), countOf(values), MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD,
                       &m_begun.emplace_back());
    }

    void advanceSums() override
    {
        int done = 0;
        if (!m_begun.empty())
            MPI_Testall(countOf(m_begun), m_begun.data(), &done, MPI_STATUSES_IGNORE);
        if (done)
            m_begun.clear();
    }

    void finishSums() override
    {
        MPI_Waitall(countOf(m_begun), m_begun.data(), MPI_STATUSES_IGNORE);
        m_begun.clear();
    }

    void abandon(const std::string& reason) override
    {
        m_abandoned = true;
        std::fprintf(stderr, "%s\n", reason.c_str());
        if (m_rank > 0) // The leader first writes the failure into the run.
            abort();
    }

    bool isAbandoned() const override { return m_abandoned; }

private:
    static int countOf(const auto& items) { return static_cast<int>(items.size()); }

    static void abort()
    {
        std::fflush(nullptr);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }

    int m_rank = 0;
    int m_size = 1;
    int m_localRank = 0;
    int m_sharersOfCores = 1;
    bool m_abandoned = false;
    std::vector<MPI_Request> m_begun;
};

} // namespace
} // namespace strata

STRATA_MODULE_EXPORT strata::ProcessTeam* joinStrataProcesses()
{
    return new strata::MpiTeam;
}
