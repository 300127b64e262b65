#include "gpu/cuda/Nccl.h"

#include "support/Support.h"

#include <nccl.h>

#include <future>
#include <thread>

using namespace strata;
using namespace strata::gpu;
using namespace std::chrono_literals;

// The driver and NCCL are replaced here by two cards that only keep count.
struct ncclComm {
    std::atomic<int> sums = 0;
    std::atomic<ncclResult_t> status = ncclSuccess;
    std::atomic<bool> isAborted = false;
};

namespace {

struct Machine {
    std::array<ncclComm, 2> cards;
    std::atomic<int> joined = 0;
    /// Frees that would have waited for ever, for a sum that only one card had begun.
    std::atomic<int> hangs = 0;
    /// As when the first sum waits for a card that never connects.
    bool sumsStall = false;
};
std::unique_ptr<Machine> machine;

/// Runs `work` as one replica, and gives what it throws.
std::future<std::string> replica(int rank,
                                 const std::function<void(Collective&, const std::shared_ptr<cuda::Context>&)>& work)
{
    return std::async(std::launch::async, [=, ticket = std::string(QTest::currentTestFunction())]() -> std::string {
        try {
            const auto context = std::make_shared<cuda::Context>(rank);
            work(*cuda::joinNccl(context, nullptr, ticket, rank, 2), context);
            return "no error";
        } catch (const std::runtime_error& error) {
            return error.what();
        }
    });
}

void sumOnce(Collective& replicas, const std::shared_ptr<cuda::Context>&)
{
    replicas.sum({});
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
#define SUCCEEDS(function)                                                                                             \
    CUresult function                                                                                                  \
    {                                                                                                                  \
        return CUDA_SUCCESS;                                                                                           \
    }
SUCCEEDS(cuCtxSetCurrent(CUcontext))
SUCCEEDS(cuCtxSynchronize())
SUCCEEDS(cuDevicePrimaryCtxRelease(CUdevice))
SUCCEEDS(cuDevicePrimaryCtxRetain(CUcontext*, CUdevice))
SUCCEEDS(cuEventCreate(CUevent*, unsigned))
SUCCEEDS(cuEventDestroy(CUevent))
SUCCEEDS(cuEventRecord(CUevent, CUstream))
SUCCEEDS(cuGetErrorString(CUresult, const char**))
SUCCEEDS(cuMemAlloc(CUdeviceptr*, std::size_t))
SUCCEEDS(cuStreamCreate(CUstream*, unsigned))
SUCCEEDS(cuStreamDestroy(CUstream))
SUCCEEDS(cuStreamSynchronize(CUstream))
SUCCEEDS(cuStreamWaitEvent(CUstream, CUevent, unsigned))

CUresult cuMemFree(CUdeviceptr)
{
    machine->hangs += machine->cards[0].sums != machine->cards[1].sums ? 1 : 0;
    return CUDA_SUCCESS;
}

ncclResult_t ncclGetUniqueId(ncclUniqueId*)
{
    return ncclSuccess;
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t* communicator, int, ncclUniqueId, int rank, ncclConfig_t* config)
{
    *communicator = &machine->cards.at(rank);
    ++machine->joined;
    return config->blocking == 0 ? ncclInProgress : ncclInvalidUsage;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t communicator, ncclResult_t* status)
{
    *status = machine->joined < 2 ? ncclInProgress : communicator->status.load();
    return ncclSuccess;
}

ncclResult_t ncclAllReduce(const void*, void*, std::size_t, ncclDataType_t, ncclRedOp_t, ncclComm_t communicator,
                           cudaStream_t)
{
    if (communicator == &machine->cards[1])
        std::this_thread::sleep_for(5ms);
    communicator->status = machine->sumsStall ? ncclInProgress : ncclSuccess;
    ++communicator->sums;
    return communicator->status;
}

ncclResult_t ncclCommAbort(ncclComm_t communicator)
{
    communicator->isAborted = true;
    return ncclSuccess;
}

const char* ncclGetErrorString(ncclResult_t)
{
    return "the link is down";
}

const char* ncclGetLastError(ncclComm_t)
{
    return "";
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)

class NcclTest : public QObject {
    Q_OBJECT

private slots:
    void init() { machine = std::make_unique<Machine>(); }

    void memoryIsNeverFreedUnderAHalfBegunSum()
    {
        const auto growScratch = [](std::chrono::milliseconds delay) {
            return [delay](Collective& replicas, const std::shared_ptr<cuda::Context>& context) {
                for (int layer = 1; layer <= 5; ++layer) {
                    std::this_thread::sleep_for(delay);
                    cuda::CudaBuffer(context, layer).view();
                    replicas.beginSum({});
                }
                replicas.finishSums();
            };
        };
        auto fast = replica(0, growScratch(0ms)), slow = replica(1, growScratch(5ms));
        QCOMPARE(fast.get(), "no error");
        QCOMPARE(slow.get(), "no error");
        QCOMPARE(machine->cards[1].sums.load(), 5);
        QCOMPARE(machine->hangs.load(), 0);
    }

    void nobodyWaitsForAReplicaThatFailsBeforeTheFirstSum()
    {
        auto healthy = replica(0, sumOnce);
        auto failing = replica(1, [](auto&, const auto&) { throw std::runtime_error("Out of memory."); });
        QCOMPARE(failing.get(), "Out of memory.");
        VERIFY_CONTAINS(healthy.get(), "A sum between the cards was given up");
        QCOMPARE(machine->cards[0].sums.load(), 0);
    }

    void aStalledFirstSumIsAborted()
    {
        machine->sumsStall = true;
        auto stalled = replica(0, sumOnce), failing = replica(1, sumOnce);
        QTRY_COMPARE(machine->cards[1].sums.load(), 1);
        machine->cards[1].status = ncclSystemError;
        QVERIFY(failing.get() != "no error");
        VERIFY_CONTAINS(stalled.get(), "A sum between the cards was given up");
        QVERIFY(machine->cards[0].isAborted);
    }
};

STRATA_TEST(NcclTest)
#include "NcclTest.moc"
