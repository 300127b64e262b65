#include "data/splits/Identity.h"

#include "core/Error.h"
#include "core/Machine.h"
#include "core/ParallelFor.h"

#include <algorithm>
#include <numeric>

namespace strata::data {
namespace {

using RowSpan = std::span<const std::uint32_t>;

/// In the unit of Store::readingCost().
constexpr std::int64_t decodingBudget = 1'000'000'000;

class Identifier {
public:
    Identifier(const Corpus& corpus, const Progress& progress)
        : m_corpus(corpus), m_progress(progress), m_identities(corpus.rows.size()), m_rows(corpus.rows.size())
    {
        std::iota(m_rows.begin(), m_rows.end(), 0);
    }

    std::vector<Identity> identify() &&
    {
        probeAll();
        const bool decodesAll = costOf(m_rows) <= decodingBudget;
        if (decodesAll)
            decode(m_rows);
        const std::vector<RowSpan> collisions = findCollisions();
        if (!decodesAll)
            tellApart(collisions);
        for (const RowSpan rows : collisions) {
            if (haveOneContent(rows))
                continue;
            for (const std::uint32_t row : rows) // A probe that different samples share identifies none of them.
                m_identities[row].probe = m_identities[row].content;
        }
        return std::move(m_identities);
    }

private:
    std::uint32_t positionOf(std::uint32_t row) const { return m_corpus.rows[row].position; }

    std::int64_t costOf(RowSpan rows) const
    {
        std::int64_t cost = 0;
        for (const std::uint32_t row : rows)
            cost += m_corpus.storeOf(row).readingCost(positionOf(row));
        return cost;
    }

    bool haveOneContent(RowSpan rows) const
    {
        const std::uint64_t first = m_identities[rows.front()].content;
        return std::ranges::all_of(rows, [&](std::uint32_t row) { return m_identities[row].content == first; });
    }

    void probeAll()
    {
        constexpr int threads = 16; // They mostly wait for the disk, which serves many at once.
        parallelFor(m_rows.size(), threads, "Identifying samples", m_progress, [&](std::size_t row) {
            std::uint64_t probe = 0;
            try {
                probe = m_corpus.storeOf(row).probe(positionOf(row));
            } catch (const InputError&) {
                probe = hashed(m_corpus.rows[row].part, positionOf(row)); // The loader tells of the fault.
            }
            m_identities[row] = {probe, probe};
        });
    }

    void decode(RowSpan rows)
    {
        parallelFor(rows.size(), std::min(usableCores(), 8), "Comparing samples", m_progress, [&](std::size_t at) {
            try {
                m_identities[rows[at]].content = m_corpus.storeOf(rows[at]).contentHash(positionOf(rows[at]));
            } catch (const InputError&) {
                return; // It goes by its probe, and the loader tells of the fault.
            }
        });
    }

    /// The sets of several rows that share a probe.
    std::vector<RowSpan> findCollisions()
    {
        const auto probeOf = [&](std::uint32_t row) { return m_identities[row].probe; };
        std::ranges::stable_sort(m_rows, {}, probeOf);
        std::vector<RowSpan> collisions;
        for (auto first = m_rows.begin(), end = first; first != m_rows.end(); first = end) {
            end = std::find_if(first, m_rows.end(), [&](std::uint32_t row) { return probeOf(row) != probeOf(*first); });
            if (end - first > 1)
                collisions.emplace_back(first, end);
        }
        return collisions;
    }

    /// What is too much to decode counts as copies, which is the safe side for a split.
    void tellApart(const std::vector<RowSpan>& collisions)
    {
        std::vector<std::uint32_t> affordable;
        std::int64_t budget = decodingBudget;
        for (const RowSpan rows : collisions) {
            if (const std::int64_t cost = costOf(rows); cost <= budget) {
                budget -= cost;
                affordable.insert(affordable.end(), rows.begin(), rows.end());
            } else {
                spotCheck(rows);
            }
        }
        decode(affordable);
    }

    /// A crowd with one probe may only be blank where it was probed. Then its samples go by their places.
    void spotCheck(RowSpan rows)
    {
        constexpr std::size_t checked = 8;
        if (rows.size() <= checked)
            return;
        std::array<std::uint32_t, checked> some{};
        for (std::size_t at = 0; at < checked; ++at)
            some[at] = rows[at * rows.size() / checked];
        decode(some);
        const bool areCopies = haveOneContent(some);
        for (const std::uint32_t row : rows) {
            Identity& identity = m_identities[row];
            identity.content =
                areCopies ? identity.probe : hashed(hashed(identity.probe, m_corpus.rows[row].part), positionOf(row));
        }
    }

    const Corpus& m_corpus;
    const Progress& m_progress;
    std::vector<Identity> m_identities;
    std::vector<std::uint32_t> m_rows;
};

} // namespace

std::vector<Identity> identifyRows(const Corpus& corpus, const Progress& progress)
{
    return Identifier(corpus, progress).identify();
}

} // namespace strata::data
