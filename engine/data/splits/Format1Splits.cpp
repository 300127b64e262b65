#include "data/splits/Format1Splits.h"

#include "core/Random.h"

#include <algorithm>
#include <fmt/core.h>
#include <map>
#include <numeric>
#include <span>

namespace strata::data {
namespace {

using GroupRows = std::span<const std::uint32_t>;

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

    std::size_t place(GroupRows group)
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

/// For each row, if `data.group` names a column. A row with a blank there is a group of its own.
std::vector<std::uint32_t> format1Groups(const Corpus& corpus)
{
    const Settings& settings = corpus.resolved.settings;
    if (!settings.has("group") || settings.text("group") == noGroups || settings.text("group") == groupBySubfolders)
        return {};
    std::vector<std::optional<Part::Column>> columns;
    columns.reserve(corpus.parts.size());
    for (const Part& part : corpus.parts)
        columns.push_back(part.findColumn(settings.text("group")));
    std::unordered_map<std::string_view, std::uint32_t> numbers;
    std::vector<std::uint32_t> groups;
    for (std::uint32_t next = 0; const Row& row : corpus.rows) {
        const std::string_view group = columns[row.part] ? (*columns[row.part])(row.position) : "";
        groups.push_back(group.empty() ? next : numbers.try_emplace(group, next).first->second);
        next += groups.back() == next ? 1 : 0;
    }
    return groups;
}

Bins deal(const std::vector<std::uint32_t>& classes, const std::vector<std::uint32_t>& groups,
          const std::vector<double>& shares)
{
    if (classes.empty())
        return {};
    std::vector<std::uint32_t> rows(classes.size());
    std::iota(rows.begin(), rows.end(), 0);
    const auto groupOf = [&](std::uint32_t row) { return groups.empty() ? row : groups[row]; };
    if (!groups.empty())
        std::ranges::stable_sort(rows, {}, groupOf);

    std::vector<GroupRows> members;
    for (auto first = rows.begin(); first != rows.end(); first += std::ssize(members.back()))
        members.emplace_back(
            first, std::find_if(first, rows.end(), [&](auto row) { return groupOf(row) != groupOf(*first); }));
    Random(0, Purpose::Split).shuffle(std::span(members));
    // The large groups go first, so that the small ones can even out what is left.
    if (!groups.empty())
        std::ranges::stable_sort(members, std::greater<>(), [](GroupRows group) { return group.size(); });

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

} // namespace

Bins dealAsFormat1(const Corpus& corpus, const std::vector<std::uint32_t>& rows, const std::vector<double>& shares)
{
    const std::vector<std::uint32_t> numbers = format1Groups(corpus);
    std::vector<std::uint32_t> classes;
    std::vector<std::uint32_t> groups;
    for (const std::uint32_t row : rows) {
        classes.push_back(corpus.labelKind == LabelKind::Classes ? corpus.rows[row].label : 0);
        if (!numbers.empty())
            groups.push_back(numbers[row]);
    }
    return deal(classes, groups, shares);
}

std::string format1Fingerprint(const Corpus& corpus)
{
    std::uint64_t hash = 0;
    for (const Part& part : corpus.parts)
        hash = hashed(hashed(hash, part.store->stamp()), part.labels->targets);
    for (Subset subset : corpus.splits) {
        std::erase_if(subset.rows, [&](std::uint32_t row) { return !corpus.isLearnable(row); });
        hash = hashed(hash, subset.size());
        for (const std::uint32_t row : subset.rows)
            hash = hashed(hash + corpus.rows[row].position, stableHash(corpus.labelOf(row).text));
    }
    return fmt::format("{:016x}", hash);
}

} // namespace strata::data
