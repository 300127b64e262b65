#include "cpu/Threads.h"

#include <omp.h>

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

#include <algorithm>
#include <atomic>
#include <vector>

namespace strata::cpu {
namespace {

/// In values. Less is done sooner than it is handed to another core.
constexpr Index smallestShare = 4096;
/// Long enough for the processor to fetch ahead through most of it.
constexpr Index smallestPiece = 32768;
constexpr Index mostPiecesEach = 16;
constexpr Index mostNeighbours = 3;

struct alignas(64) PiecesTaken {
    std::atomic<Index> count = 0;
};

/// Dying gradients pass through the denormal numbers, on which a processor can be a hundred times slower.
void flushDenormals()
{
#ifdef __x86_64__
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
#endif
}

Index threadsFor(Index items, Index itemSize)
{
    const Index team = omp_get_max_threads();
    const Index worth = items * itemSize / smallestShare;
    // A larger team takes longer to wake and to gather.
    return worth < team / 4 ? 1 : std::clamp<Index>(std::min(worth, items), 1, team);
}

/// The whole team wakes even for fewer shares, since GCC's OpenMP ends the threads that a smaller team leaves out.
template <typename Work>
void forEachShare(Index shares, Work work)
{
    if (shares == 1) {
        work(0);
        return;
    }
#pragma omp parallel
    for (Index share = omp_get_thread_num(); share < shares; share += omp_get_num_threads())
        work(share);
}

} // namespace

void startThreads(int count)
{
    omp_set_dynamic(0);
    omp_set_num_threads(count);
#pragma omp parallel
    flushDenormals();
}

Pieces::Pieces(Index items, Index itemSize, Index fewestItems)
    : m_items(items),
      m_threads(threadsFor(items, itemSize)),
      m_each(std::clamp<Index>(std::min(items * itemSize / smallestPiece, items / std::max<Index>(fewestItems, 1)) /
                                   m_threads,
                               1, m_threads == 1 ? 1 : mostPiecesEach))
{
}

void Pieces::run(const std::function<void(Index, Index, Index)>& work) const
{
    const auto workOn = [&](Index piece) { work(piece, m_items * piece / count(), m_items * (piece + 1) / count()); };
    if (m_each == 1) {
        forEachShare(m_threads, workOn);
        return;
    }

    thread_local std::vector<PiecesTaken> counters;
    if (std::ssize(counters) < m_threads)
        counters = std::vector<PiecesTaken>(m_threads);
    PiecesTaken* taken = counters.data();
    std::for_each_n(taken, m_threads, [](PiecesTaken& ofShare) { ofShare.count.store(0, std::memory_order_relaxed); });
    forEachShare(m_threads, [&](Index own) {
        for (Index turn = 0; turn < std::min(m_threads, 1 + mostNeighbours); ++turn) {
            const Index share = (own + turn) % m_threads;
            for (Index next = taken[share].count++; next < m_each; next = taken[share].count++)
                workOn(share * m_each + next);
        }
    });
}

} // namespace strata::cpu
