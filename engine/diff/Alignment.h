#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace strata {

/// Which items of two sequences, A and B, are the same thing.
class Alignment {
public:
    static constexpr int none = -1;

    /// Pairs items without changing their order, for the highest sum of `likeness`. It never pairs those that score 0.
    Alignment(int sizeA, int sizeB, const std::function<int(int a, int b)>& likeness);

    /// Pairs items that are still alone, as moved, where A and B have equally many of them with one key.
    /// An empty key pairs nothing.
    void pairLeftovers(const std::function<std::string(int a)>& keyA, const std::function<std::string(int b)>& keyB);
    void unpair(int a);

    int inB(int a) const { return m_inB[a]; }
    int inA(int b) const { return m_inA[b]; }
    bool isMoved(int b) const { return m_moved[b]; }

    /// Every item once, as (a, b), (a, none) or (none, b): in B's order, with what only A has where it stood.
    std::vector<std::pair<int, int>> pairs() const;

private:
    std::vector<int> m_inB;
    std::vector<int> m_inA;
    std::vector<bool> m_moved;
};

} // namespace strata
