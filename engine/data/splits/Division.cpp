#include "data/splits/Division.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/corpus/Labelling.h"
#include "data/formats/Decimal.h"
#include "data/formats/Unicode.h"
#include "data/splits/Chronology.h"
#include "data/splits/Format1Splits.h"
#include "data/splits/Groups.h"

#include <algorithm>
#include <numeric>

namespace strata::data {
namespace {

constexpr std::array heldOutSplits{Split::Validation, Split::Test};

class DisjointSets {
public:
    explicit DisjointSets(std::size_t count) : m_parents(count) { std::iota(m_parents.begin(), m_parents.end(), 0); }

    std::uint32_t find(std::uint32_t item)
    {
        while (m_parents[item] != item)
            item = m_parents[item] = m_parents[m_parents[item]];
        return item;
    }

    /// Joins the items for which `keyOf` gives the same value.
    template <typename KeyOf>
    void joinEqual(std::vector<std::uint32_t> items, KeyOf keyOf)
    {
        std::ranges::sort(items, {}, keyOf);
        for (std::size_t at = 1; at < items.size(); ++at) {
            if (keyOf(items[at]) == keyOf(items[at - 1]))
                m_parents[find(items[at])] = find(items[at - 1]);
        }
    }

private:
    std::vector<std::uint32_t> m_parents;
};

std::uint64_t probeOfMask(const Corpus& corpus, std::uint32_t row)
try {
    return corpus.masksOf(row).probe(corpus.rows[row].position);
} catch (const InputError&) {
    return 0; // The loader tells of the fault.
}

/// The column's values, in order, are the folds.
Bins readFolds(const Corpus& corpus, const std::vector<std::uint32_t>& rows, const std::string& name,
               std::int64_t count)
{
    std::vector<Part::Column> columns;
    columns.reserve(corpus.parts.size());
    for (const Part& part : corpus.parts)
        columns.push_back(part.requireColumn(name, "data.folds.column"));
    Labels values;
    for (const std::uint32_t row : rows) {
        const std::string_view value = columns[corpus.rows[row].part](corpus.rows[row].position);
        if (value.empty())
            throw InputError("{}: it has no fold, as its column {} is blank.", corpus.nameOf(row), inQuotes(name));
        values.add(value);
    }
    const std::vector<std::string> names = classNames(values.book.texts());
    std::vector<std::string> folds = names;
    std::ranges::sort(folds, labelPrecedes);
    folds.erase(std::unique(folds.begin(), folds.end()), folds.end());
    if (std::ssize(folds) != count) {
        throw InputError("data.folds.count is {}, but the column {} has {}.", count, inQuotes(name),
                         counted(std::ssize(folds), "different value"));
    }
    Bins foldOfCode;
    for (const std::string& value : names)
        foldOfCode.push_back(std::ranges::find(folds, value) - folds.begin());
    Bins bins;
    for (const std::uint32_t code : values.codes)
        bins.push_back(foldOfCode[code]);
    return bins;
}

} // namespace

Division::Division(Corpus& corpus, const Lineage& lineage, Remarks& remarks, const Progress& progress)
    : m_corpus(corpus), m_lineage(lineage), m_remarks(remarks), m_identities(corpus.identities)
{
    corpus.identities = identifyRows(corpus, progress);
    if (!lineage.warning.empty())
        remarks.add(Severity::Warning, lineage.warning);
    if (!isChronological(corpus))
        findGroups(corpus, remarks);
    for (const std::string& name : corpus.groupNames)
        m_groupKeys.push_back(hashed(0, "group " + lowerAscii(name)));
    for (std::uint32_t row = 0; row < corpus.rows.size(); ++row) {
        if (const std::optional<Split> split = corpus.parts[corpus.rows[row].part].split)
            corpus.split(*split).rows.push_back(row);
    }

    const Data& data = corpus.resolved;
    if (!data.folds && data.validationShare.value_or(0) == 0)
        return;
    const Rows rows = std::exchange(corpus.split(Split::Train).rows, {});
    if (isChronological(corpus)) {
        if (data.folds)
            throw InputError("data.folds: a time series is split by time, since folds would train on the future.");
        divideByTime(
            corpus, rows, *data.validationShare, [this](std::uint32_t row) { return recordedSplitOf(row); }, remarks);
        return;
    }
    formUnits(rows);
    const bool keepsSplits = lineage.record.hasSplits() && !(data.folds && data.folds->has("column"));
    if (!keepsSplits || data.hasFormat1Conventions)
        data.folds ? divideByFolds(rows) : divideByShare(rows);
    // Format 1's own dealing stands unless changed data has upset it, since only that repeats its training split.
    if (keepsSplits && (!data.hasFormat1Conventions || trainsOnHeldOutRows()))
        keepRecordedSplits(rows);
}

bool Division::trainsOnHeldOutRows() const
{
    return std::ranges::any_of(m_corpus.split(Split::Train).rows, [&](std::uint32_t row) {
        return recordedSplitOf(row).value_or(Split::Train) != Split::Train;
    });
}

bool Division::isDealt(std::uint32_t row) const
{
    const std::optional<Settings>& folds = m_corpus.resolved.folds;
    return m_corpus.parts[m_corpus.rows[row].part].split == Split::Train && !(folds && folds->has("column"));
}

std::vector<std::uint64_t> Division::groupKeysOf(std::uint32_t row) const
{
    std::vector<std::uint64_t> keys;
    if (!m_corpus.groups.empty() && m_corpus.groups[row] != 0)
        keys.push_back(m_groupKeys[m_corpus.groups[row]]);
    if (!m_corpus.patients.empty() && m_corpus.patients[row].id != 0)
        keys.push_back(m_corpus.patients[row].pseudonym);
    return keys;
}

std::optional<Split> Division::recordedSplitOf(std::uint32_t row) const
{
    const std::optional<Split> split = m_lineage.record.splitOf(m_identities[row].content);
    return split ? split : m_lineage.record.splitOf(m_identities[row].probe);
}

void Division::formUnits(const Rows& rows)
{
    DisjointSets sets(m_corpus.rows.size());
    sets.joinEqual(rows, [&](std::uint32_t row) { return m_identities[row].content; });
    const auto joinBy = [&](const auto& keyOf) {
        Rows keyed;
        std::ranges::copy_if(rows, std::back_inserter(keyed), [&](std::uint32_t row) { return keyOf(row) != 0; });
        sets.joinEqual(std::move(keyed), keyOf);
    };
    if (!m_corpus.groups.empty())
        joinBy([&](std::uint32_t row) { return m_corpus.groups[row]; });
    if (!m_corpus.patients.empty())
        joinBy([&](std::uint32_t row) { return m_corpus.patients[row].id; });

    m_units.assign(m_corpus.rows.size(), UINT64_MAX);
    for (const std::uint32_t row : rows) {
        std::uint64_t& unit = m_units[sets.find(row)];
        const std::vector<std::uint64_t> groups = groupKeysOf(row);
        unit = std::min(unit, groups.empty() ? m_identities[row].probe : groups.front());
    }
    // The least of several hashes tends to be small, which would put the largest units first.
    std::vector<std::uint64_t> least = m_units;
    for (const std::uint32_t row : rows) {
        m_units[row] = hashed(0, least[sets.find(row)]);
        const auto isTrained = [&](std::uint64_t group) { return m_lineage.record.splitOf(group) == Split::Train; };
        if (recordedSplitOf(row) == Split::Train || std::ranges::any_of(groupKeysOf(row), isTrained))
            m_trainedUnits.insert(m_units[row]);
    }
}

std::vector<Card> Division::cardsOf(const Rows& rows) const
{
    // Classes are numbered by name, so that the order of the rows plays no part.
    std::vector<std::uint32_t> byName(m_corpus.labelKind == LabelKind::Classes ? m_corpus.labels.size() : 0);
    std::iota(byName.begin(), byName.end(), 0);
    std::ranges::sort(byName, {}, [&](auto label) -> const std::string& { return m_corpus.labels[label].text; });
    std::vector<std::uint32_t> numbers(m_corpus.labels.size());
    for (std::uint32_t number = 0; const std::uint32_t label : byName)
        numbers[label] = number++;

    std::vector<Card> cards;
    cards.reserve(rows.size());
    for (const std::uint32_t row : rows)
        cards.push_back({m_units[row], numbers[m_corpus.rows[row].label], m_trainedUnits.contains(m_units[row])});
    return cards;
}

/// New samples train, so that scores stay comparable, unless they belong with held-out ones or take the place of some.
/// Its own in the record, or else that of its group.
std::optional<Split> Division::inheritedSplitOf(std::uint32_t row) const
{
    std::optional<Split> split = recordedSplitOf(row);
    for (const std::uint64_t group : groupKeysOf(row))
        split = split ? split : m_lineage.record.splitOf(group);
    return split;
}

void Division::keepRecordedSplits(const Rows& rows)
{
    const auto isDealtTo = [&](Split split) { return split != Split::Test || m_corpus.resolved.folds; };
    std::map<std::uint64_t, Split> heldOut;
    std::map<std::uint64_t, std::int64_t> newUnits;
    for (const std::uint32_t row : rows) {
        if (m_trainedUnits.contains(m_units[row]))
            continue;
        if (const std::optional<Split> split = inheritedSplitOf(row); split && isDealtTo(*split))
            heldOut.emplace(m_units[row], *split);
        else if (!m_corpus.storeOf(row).isMissing(m_corpus.rows[row].position))
            ++newUnits[m_units[row]];
    }

    for (const Split split : heldOutSplits) {
        const auto isInSplit = [&](std::uint32_t row) {
            const auto found = heldOut.find(m_units[row]);
            return found != heldOut.end() && found->second == split;
        };
        std::int64_t room = isDealtTo(split) ? m_lineage.record.of(split).size : 0;
        room -= std::ranges::count_if(rows, isInSplit);
        for (const auto& [unit, size] : newUnits) {
            if (size <= room && heldOut.emplace(unit, split).second)
                room -= size;
        }
    }

    for (Subset& subset : m_corpus.splits)
        std::erase_if(subset.rows, [&](std::uint32_t row) { return isDealt(row); });
    for (const std::uint32_t row : rows) {
        const auto found = heldOut.find(m_units[row]);
        m_corpus.split(found == heldOut.end() ? Split::Train : found->second).rows.push_back(row);
    }
}

void Division::divideByFolds(const Rows& rows)
{
    const Data& data = m_corpus.resolved;
    const auto count = static_cast<int>(data.folds->integer("count"));
    const std::int64_t tested = data.folds->integer("index");
    const bool validates = data.validationShare != 0;
    if (count == 2 && validates)
        throw InputError(R"(data.folds: two folds leave none to train on. Give more, or "validation": 0.)");

    Bins bins;
    if (data.folds->has("column"))
        bins = readFolds(m_corpus, rows, data.folds->text("column"), count);
    else if (data.hasFormat1Conventions)
        bins = dealAsFormat1(m_corpus, rows, std::vector(count, 1.0));
    else
        bins = drawFolds(cardsOf(rows), count);
    for (std::size_t at = 0; at < rows.size(); ++at) {
        const Split other = validates && bins[at] == (tested + 1) % count ? Split::Validation : Split::Train;
        Split split = bins[at] == tested ? Split::Test : other;
        if (split != Split::Train && isDealt(rows[at]) && !data.hasFormat1Conventions &&
            m_trainedUnits.contains(m_units[rows[at]])) {
            m_remarks.list(Severity::Warning,
                           fmt::format("The starting weights have been trained on samples of the {} fold, or on their "
                                       "groups, so these train instead",
                                       splitName(split)),
                           m_corpus.nameOf(rows[at]));
            split = Split::Train;
        }
        m_corpus.split(split).rows.push_back(rows[at]);
    }
}

void Division::divideByShare(const Rows& rows)
{
    const double share = *m_corpus.resolved.validationShare;
    const Bins bins = m_corpus.resolved.hasFormat1Conventions ? dealAsFormat1(m_corpus, rows, {1 - share, share})
                                                              : holdOut(cardsOf(rows), share);
    for (std::size_t at = 0; at < rows.size(); ++at)
        m_corpus.split(bins[at] == 0 ? Split::Train : Split::Validation).rows.push_back(rows[at]);
    if (rows.empty() || !m_corpus.split(Split::Validation).empty())
        return;
    m_remarks.add(Severity::Warning,
                  m_trainedUnits.empty()
                      ? "There are too few different samples or groups to set some aside, so nothing validates."
                      : "The starting weights have been trained on these samples or their groups, so nothing "
                        "validates. Give new ones as data.validation.");
}

void Division::conclude()
{
    leaveOutLeaks();
    countOverlap();
    record();
    m_corpus.units = std::move(m_units);
}

void Division::admitAddedRows()
{
    if (m_corpus.parts.back().split)
        return;
    std::unordered_set<std::uint64_t> taken;
    for (const Split split : allSplits) {
        for (const std::uint32_t row : m_corpus.split(split).rows) {
            taken.insert({m_identities[row].content, m_identities[row].probe});
            if (split != Split::Train)
                std::ranges::copy(groupKeysOf(row), std::inserter(taken, taken.end()));
        }
    }
    for (std::uint32_t row = 0; row < m_corpus.rows.size(); ++row) {
        if (m_corpus.parts[m_corpus.rows[row].part].split)
            continue;
        std::vector<std::uint64_t> keys = groupKeysOf(row);
        keys.insert(keys.end(), {m_identities[row].content, m_identities[row].probe});
        if (std::ranges::any_of(keys, [&](std::uint64_t key) { return taken.contains(key); }))
            m_remarks.leaveOut("Added samples that the data has already, or whose group is held out,",
                               m_corpus.nameOf(row));
        else
            m_corpus.split(Split::Train).rows.push_back(row);
    }
}

/// Format 1 dealt copies and subfolders apart. Such a run's training split must stay as it was, so the others give way.
void Division::leaveOutLeaks()
{
    if (!m_corpus.resolved.hasFormat1Conventions || m_units.empty())
        return;
    for (const std::uint32_t row : m_corpus.split(Split::Train).rows)
        m_trainedUnits.insert(m_units[row]);
    for (const Split split : heldOutSplits) {
        const std::string what =
            fmt::format("Samples of the {} split that were trained on, or whose copy or group was,", splitName(split));
        std::erase_if(m_corpus.split(split).rows, [&](std::uint32_t row) {
            const bool leaks = isDealt(row) && m_trainedUnits.contains(m_units[row]);
            if (leaks)
                m_remarks.leaveOut(what, m_corpus.nameOf(row));
            return leaks;
        });
    }
}

void Division::countOverlap()
{
    SplitRecord::Keys training;
    if (m_lineage.trains) {
        std::vector<std::uint64_t> contents;
        for (const std::uint32_t row : m_corpus.split(Split::Train).rows)
            contents.push_back(m_identities[row].content);
        addKeys(training, contents);
    }
    for (const Split split : heldOutSplits) {
        Subset& subset = m_corpus.split(split);
        subset.alsoTrainedOn = std::ranges::count_if(subset.rows, [&](std::uint32_t row) {
            return !isDealt(row) && (recordedSplitOf(row) == Split::Train ||
                                     std::ranges::binary_search(training, m_identities[row].content));
        });
    }
}

void Division::record()
{
    const SplitRecord& before = m_lineage.record;
    m_corpus.record = before;
    for (const Split split : allSplits) {
        const Subset& subset = m_corpus.split(split);
        SplitRecord::Members& members = m_corpus.record.of(split);
        std::vector<std::uint64_t> keys;
        members.fingerprint = 0;
        for (const std::uint32_t row : subset.rows) {
            const auto [probe, content] = m_identities[row];
            keys.push_back(content);
            if (probe != content)
                keys.push_back(probe);
            std::ranges::copy(groupKeysOf(row), std::back_inserter(keys));
            members.fingerprint = hashed(hashed(hashed(members.fingerprint, content), m_corpus.labelOf(row).text),
                                         m_corpus.targetsOf(row));
            if (m_corpus.labelKind == LabelKind::Masks)
                members.fingerprint = hashed(members.fingerprint, probeOfMask(m_corpus, row));
        }
        addKeys(members.keys, keys);
        if (!before.hasSplits())
            members.size = subset.size();
        else if (split == m_lineage.only.value_or(split) && members.fingerprint != before.of(split).fingerprint)
            m_corpus.hasChanged = true;
    }
}

} // namespace strata::data
