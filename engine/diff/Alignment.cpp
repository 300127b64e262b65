#include "diff/Alignment.h"

#include <algorithm>
#include <cstdint>
#include <map>

namespace strata {
namespace {

/// Sequences of up to 4,000 items are aligned exactly, and longer ones within a band around the diagonal.
constexpr std::int64_t maxCells = 16'000'000;

enum class Move : std::uint8_t { SkipA, SkipB, Pair };

/// The best last move for one item of A against the items of B from `first` on.
struct Row {
    int first = 0;
    std::vector<Move> moves;

    Move at(int b) const
    {
        if (b < first)
            return Move::SkipA;
        return b - first < std::ssize(moves) ? moves[b - first] : Move::SkipB;
    }
};

std::vector<Row> bestMoves(int sizeA, int sizeB, const std::function<int(int, int)>& likeness)
{
    const auto width = static_cast<int>(std::min<std::int64_t>(sizeB, maxCells / std::max(sizeA, 1)));
    std::vector<Row> rows(sizeA);
    // best[b + 1] is the highest sum for the items of A so far and those of B up to b.
    std::vector<int> best(sizeB + 1);
    int reached = 0;
    for (int a = 0; a < sizeA; ++a) {
        Row& row = rows[a];
        row.first = std::clamp(static_cast<int>(std::int64_t{a} * sizeB / sizeA) - width / 2, 0, sizeB - width);
        row.moves.reserve(width);
        for (; reached < row.first + width; ++reached)
            best[reached + 1] = best[reached];
        int diagonal = best[row.first];
        for (int b = row.first; b < row.first + width; ++b) {
            const int score = likeness(a, b);
            const int skipped = std::max(best[b], best[b + 1]);
            const int paired = diagonal + score;
            const Move skip = best[b] >= best[b + 1] ? Move::SkipB : Move::SkipA;
            row.moves.push_back(paired > skipped ? Move::Pair : skip);
            diagonal = std::exchange(best[b + 1], std::max(paired, skipped));
        }
    }
    return rows;
}

std::map<std::string, std::vector<int>> leftovers(const std::vector<int>& partners,
                                                  const std::function<std::string(int)>& key)
{
    std::map<std::string, std::vector<int>> found;
    for (int item = 0; item < std::ssize(partners); ++item) {
        if (partners[item] == Alignment::none)
            found[key(item)].push_back(item);
    }
    found.erase("");
    return found;
}

} // namespace

Alignment::Alignment(int sizeA, int sizeB, const std::function<int(int, int)>& likeness)
    : m_inB(sizeA, none), m_inA(sizeB, none), m_moved(sizeB)
{
    const std::vector<Row> rows = bestMoves(sizeA, sizeB, likeness);
    for (int a = sizeA - 1, b = sizeB - 1; a >= 0 && b >= 0;) {
        const Move move = rows[a].at(b);
        if (move == Move::Pair) {
            m_inB[a] = b;
            m_inA[b] = a;
        }
        a -= move == Move::SkipB ? 0 : 1;
        b -= move == Move::SkipA ? 0 : 1;
    }
}

void Alignment::pairLeftovers(const std::function<std::string(int)>& keyA, const std::function<std::string(int)>& keyB)
{
    const auto aloneInB = leftovers(m_inA, keyB);
    for (const auto& [key, inA] : leftovers(m_inB, keyA)) {
        const auto found = aloneInB.find(key);
        if (found == aloneInB.end() || found->second.size() != inA.size())
            continue;
        for (std::size_t item = 0; item < inA.size(); ++item) {
            const int b = found->second[item];
            m_inB[inA[item]] = b;
            m_inA[b] = inA[item];
            m_moved[b] = true;
        }
    }
}

void Alignment::unpair(int a)
{
    const int b = std::exchange(m_inB[a], none);
    m_inA[b] = none;
    m_moved[b] = false;
}

std::vector<std::pair<int, int>> Alignment::pairs() const
{
    std::vector<std::pair<int, int>> all;
    int a = 0;
    const auto passLoneItems = [&] {
        for (; a < std::ssize(m_inB) && (m_inB[a] == none || m_moved[m_inB[a]]); ++a) {
            if (m_inB[a] == none)
                all.emplace_back(a, none);
        }
    };
    passLoneItems();
    for (int b = 0; b < std::ssize(m_inA); ++b) {
        all.emplace_back(m_inA[b], b);
        if (m_inA[b] != none && !m_moved[b]) {
            ++a;
            passLoneItems();
        }
    }
    return all;
}

} // namespace strata
