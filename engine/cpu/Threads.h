#pragma once

#include <cstdint>
#include <functional>

namespace strata::cpu {

using Index = std::int64_t;

/// Makes these the threads of the calling one.
void startThreads(int count);

void runShares(Index shares, const std::function<void(Index)>& work);

/// Calls `work(share)` for each, side by side as far as the machine's load allows. No share may wait for another.
template <typename Work>
void forEachShare(Index shares, Work work)
{
    runShares(shares, std::ref(work));
}

/// Work that is cut into pieces for the threads. It is cut the same way every time, so that a sum for each piece gives
/// the same bits whichever thread makes it. A thread that is done with its own pieces takes its neighbours', which
/// makes up for a slower core, or one that the loader or the window has borrowed.
class Pieces {
public:
    /// `itemSize` is about the number of values that an item reads or writes. A thread gets more than one piece only
    /// if each then has `fewestItems`.
    Pieces(Index items, Index itemSize, Index fewestItems = 1);

    /// How many threads the work is worth.
    Index threads() const { return m_threads; }
    Index count() const { return m_threads * m_each; }

    /// Calls `work(piece, begin, end)` for each.
    template <typename Work>
    void forEach(Work work) const
    {
        run(std::ref(work));
    }

private:
    void run(const std::function<void(Index, Index, Index)>& work) const;

    Index m_items;
    Index m_threads;
    Index m_each;
};

} // namespace strata::cpu
