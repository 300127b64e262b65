#include "data/pipeline/Splits.h"

#include "core/Random.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

namespace strata::data {
namespace {

using Rows = std::span<const std::uint32_t>;

/// Gives each group to the bin that is furthest behind its share, as Sainte-Laguë's method gives seats to parties.
class Dealer {
public:
    Dealer(const std::vector<std::uint32_t>& classes, const std::vector<double>& shares)
        : m_classes(classes),
          m_shares(shares),
          m_totals(std::ranges::max(classes) + 1),
          m_filled(shares.size()),
          m_dealt(m_totals.size() * shares.size())
    {
        for (const std::uint32_t label : classes)
            ++m_totals[label];
    }

    std::size_t place(Rows group)
    {
        std::map<std::uint32_t, double> counts;
        for (const std::uint32_t row : group)
            ++counts[m_classes[row]];

        const auto cost = [&](std::size_t bin) {
            double byClass = 0;
            for (const auto& [label, count] : counts)
                byClass += count * (dealt(label, bin) + count / 2) / m_totals[label];
            return std::pair(byClass / m_shares[bin], m_filled[bin] / m_shares[bin]);
        };
        std::size_t best = 0;
        for (std::size_t bin = 1; bin < m_shares.size(); ++bin)
            best = cost(bin) < cost(best) ? bin : best;
        for (const auto& [label, count] : counts)
            dealt(label, best) += count;
        m_filled[best] += static_cast<double>(group.size());
        return best;
    }

private:
    double& dealt(std::uint32_t label, std::size_t bin) { return m_dealt[label * m_shares.size() + bin]; }

    const std::vector<std::uint32_t>& m_classes;
    const std::vector<double>& m_shares;
    std::vector<double> m_totals;
    std::vector<double> m_filled;
    std::vector<double> m_dealt;
};

/// With few groups, a small share may round to none. Such a bin takes the smallest group that another can spare.
void fillEmptyBins(std::vector<std::size_t>& binOfGroup, std::size_t bins)
{
    std::vector<std::size_t> counts(bins);
    for (const std::size_t bin : binOfGroup)
        ++counts[bin];
    for (std::size_t bin = 0; bin < bins; ++bin) {
        const auto spare =
            std::find_if(binOfGroup.rbegin(), binOfGroup.rend(), [&](std::size_t at) { return counts[at] > 1; });
        if (counts[bin] == 0 && spare != binOfGroup.rend()) {
            --counts[*spare];
            ++counts[*spare = bin];
        }
    }
}

} // namespace

std::vector<std::uint16_t> deal(const std::vector<std::uint32_t>& classes, const std::vector<std::uint32_t>& groups,
                                const std::vector<double>& shares)
{
    if (classes.empty())
        return {};
    std::vector<std::uint32_t> rows(classes.size());
    std::iota(rows.begin(), rows.end(), 0);
    const auto groupOf = [&](std::uint32_t row) { return groups.empty() ? row : groups[row]; };
    if (!groups.empty())
        std::ranges::stable_sort(rows, {}, groupOf);

    std::vector<Rows> members;
    for (auto first = rows.begin(); first != rows.end(); first += std::ssize(members.back()))
        members.emplace_back(
            first, std::find_if(first, rows.end(), [&](auto row) { return groupOf(row) != groupOf(*first); }));
    Random(0, Purpose::Split).shuffle(std::span(members));
    // The large groups go first, so that the small ones can even out what is left.
    if (!groups.empty())
        std::ranges::stable_sort(members, std::greater<>(), [](Rows group) { return group.size(); });

    Dealer dealer(classes, shares);
    std::vector<std::size_t> binOfGroup(members.size());
    for (std::size_t group = 0; group < members.size(); ++group)
        binOfGroup[group] = dealer.place(members[group]);
    if (!groups.empty())
        fillEmptyBins(binOfGroup, shares.size());

    std::vector<std::uint16_t> bins(classes.size());
    for (std::size_t group = 0; group < members.size(); ++group) {
        for (const std::uint32_t row : members[group])
            bins[row] = binOfGroup[group];
    }
    return bins;
}

std::vector<std::uint32_t> balancedOrder(std::vector<std::vector<std::uint32_t>> rowsByClass, std::uint64_t seed,
                                         std::int64_t epoch)
{
    std::erase_if(rowsByClass, [](const auto& rows) { return rows.empty(); });
    Random random(seed, Purpose::Order, epoch);
    random.shuffle(std::span(rowsByClass));
    std::size_t total = 0;
    for (auto& rows : rowsByClass) {
        random.shuffle(std::span(rows));
        total += rows.size();
    }
    std::vector<std::uint32_t> order(total);
    for (std::size_t draw = 0; draw < total; ++draw) {
        const auto& rows = rowsByClass[draw % rowsByClass.size()];
        order[draw] = rows[draw / rowsByClass.size() % rows.size()];
    }
    random.shuffle(std::span(order));
    return order;
}

} // namespace strata::data
