#include "runtable/RunGroups.h"

#include <QCoreApplication>

namespace strata {
namespace {

constexpr int seriesColours = 8;
constexpr std::size_t mostKeysInLabel = 3;
constexpr qsizetype longestValue = 24;

/// "dense.units 64, batch_size 32"
QString valuesOf(const RunSettings& settings, const std::vector<std::string>& keys)
{
    QStringList parts;
    for (const std::string& key : keys) {
        const auto found = settings.values.find(key);
        QString value = found == settings.values.end() ? "–" : QString::fromStdString(found->second);
        if (value.size() > longestValue)
            value = "…" + value.right(longestValue);
        parts << QString::fromStdString(shortKey(key)) + ' ' + value;
    }
    return parts.join(", ");
}

/// A name that the user gave comes first, then the few settings that differ, then the run's own name.
void label(std::vector<RunGroup>& groups, std::vector<std::string> keys)
{
    if (keys.size() > mostKeysInLabel || std::ranges::count(keys, outlineKey) > 0)
        keys.clear();
    QHash<QString, int> uses;
    for (RunGroup& group : groups) {
        const ComparedRun& first = group.runs.front();
        group.label = keys.empty() || !first.label.name.empty() ? first.name() : valuesOf(*first.settings, keys);
        if (keys.empty() && first.label.name.empty() && group.runs.size() > 1 && !first.record.name.empty())
            group.label = QString::fromStdString(first.record.name);
        ++uses[group.label];
    }
    for (RunGroup& group : groups) {
        if (uses[group.label] > 1)
            group.label += " · " + QString::fromStdString(group.runs.front().folder.filename().string());
        if (group.runs.size() > 1)
            group.label = QCoreApplication::translate("RunGroups", "%1 (n = %2)")
                              .arg(group.label, QString::number(group.runs.size()));
    }
}

std::optional<int> rememberedColour(const std::map<std::filesystem::path, int>& colours, const RunGroup& group)
{
    for (const ComparedRun& run : group.runs) {
        if (const auto found = colours.find(run.folder); found != colours.end())
            return found->second;
    }
    return std::nullopt;
}

} // namespace

std::vector<RunGroup> RunGrouper::group(const std::vector<ComparedRun>& runs, bool mergeRepeats)
{
    std::vector<const ComparedRun*> readable;
    std::vector<const RunSettings*> settings;
    std::vector<std::vector<std::size_t>> members;
    for (const ComparedRun& run : runs) {
        if (!run.settings)
            continue;
        members.push_back({readable.size()});
        readable.push_back(&run);
        settings.push_back(run.settings.get());
    }
    std::vector<std::string> keys = differingKeys(settings);
    if (mergeRepeats) {
        members = groupRepeats(settings);
        std::erase_if(keys, isRepeatKey);
    }

    std::vector<RunGroup> groups(members.size());
    for (std::size_t at = 0; at < members.size(); ++at) {
        for (const std::size_t member : members[at])
            groups[at].runs.push_back(*readable[member]);
    }
    for (const ComparedRun& run : runs) {
        if (run.log)
            groups.push_back({.runs = {run}});
    }
    label(groups, keys);
    colour(groups, mergeRepeats);
    return groups;
}

void RunGrouper::colour(std::vector<RunGroup>& groups, bool mergeRepeats)
{
    auto& remembered = m_colours[mergeRepeats ? 1 : 0];
    std::array<int, seriesColours> uses{};
    const auto give = [&](RunGroup& group, int colour) {
        group.colour = colour;
        ++uses[colour];
        for (const ComparedRun& run : group.runs)
            remembered[run.folder] = colour;
    };

    // A colour is only taken from a run where another that is drawn has it too, and a free one is left.
    const auto isFree = [&](int colour) { return uses[colour] == std::ranges::min(uses); };
    std::vector<RunGroup*> rest;
    for (RunGroup& group : groups) {
        const std::optional<int> known = rememberedColour(remembered, group);
        if (known && (isFree(*known) || groups.size() > seriesColours))
            give(group, *known);
        else
            rest.push_back(&group);
    }
    for (RunGroup* group : rest) {
        const std::optional<int> other = rememberedColour(m_colours[mergeRepeats ? 0 : 1], *group);
        give(*group,
             other && isFree(*other) ? *other : static_cast<int>(std::ranges::min_element(uses) - uses.begin()));
    }
}

} // namespace strata
