#include "cpu/Threads.h"

#include "cpu/threads/Team.h"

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

Index threadsFor(Index items, Index itemSize)
{
    const Index team = Team::own().size();
    const Index worth = items * itemSize / smallestShare;
    // A larger team takes longer to wake and to gather.
    return worth < team / 4 ? 1 : std::clamp<Index>(std::min(worth, items), 1, team);
}

} // namespace

void startThreads(int count)
{
    Team::own().resize(count);
}

void runShares(Index shares, const std::function<void(Index)>& work)
{
    Team& team = Team::own();
    const int threads = shares == 1 ? 1 : static_cast<int>(std::min<Index>(shares, team.available()));
    const auto takeTurns = [&](int thread) {
        for (Index share = thread; share < shares; share += threads)
            work(share);
    };
    team.run(threads, std::ref(takeTurns));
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
    // An operation often reads what the last one wrote, of which the end is still in the cache.
    thread_local bool wentBackwards = false;
    const bool backwards = wentBackwards = !wentBackwards;
    forEachShare(m_threads, [&](Index own) {
        for (Index turn = 0; turn < std::min(m_threads, 1 + mostNeighbours); ++turn) {
            const Index share = (own + turn) % m_threads;
            for (Index next = taken[share].count++; next < m_each; next = taken[share].count++)
                workOn(share * m_each + (backwards ? m_each - 1 - next : next));
        }
    });
}

} // namespace strata::cpu
