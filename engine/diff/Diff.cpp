#include "diff/Diff.h"

#include "core/Text.h"
#include "diff/DiffRows.h"
#include "diff/Reasons.h"
#include "diff/Wording.h"
#include "layers/Catalogue.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace strata {
namespace {

using Change = DiffRow::Change;
using Group = Outline::Group;
using Step = Outline::Step;

std::span<const Step> stepsIn(const Outline& outline, const Group& group)
{
    return std::span(outline.steps).subspan(group.first, group.end - group.first);
}

/// "conv, 64 of 5×5"
std::string describe(const Step& step)
{
    const std::string settings = describeSettings(step.layer->settings, static_cast<int>(step.layer->input.size()) - 1);
    return settings.empty() ? step.type() : step.type() + ", " + settings;
}

/// The one convolution of a branch that does nothing but fit a residual sum's input to its output, or null.
const PlannedLayer* projectionIn(const Outline& outline, const Group& group)
{
    if (group.kind != Group::Kind::Branch || group.container->settings.text("merge") != "add")
        return nullptr;
    const PlannedLayer* projection = nullptr;
    for (const Step& step : stepsIn(outline, group)) {
        const LayerFamily family = typeOf(step.layer->settings).family;
        if (family == LayerFamily::Normalisation || family == LayerFamily::Pooling)
            continue;
        if (projection || family != LayerFamily::Convolution ||
            std::ranges::any_of(step.layer->window, [](const WindowAxis& axis) { return axis.size > 1; }))
            return nullptr;
        projection = step.layer;
    }
    return projection;
}

/// What only one of the models has, in words that wait for the number of its copies.
struct Novelty {
    std::string noun;
    std::string plural;
    std::string detail;

    std::string reason(std::int64_t copies, Change change) const
    {
        return fmt::format("{} {} {} ({})", copies == 1 ? "a " + noun : counted(copies, noun, plural),
                           copies == 1 ? "was" : "were", nameOf(change), detail);
    }
};

constexpr auto shortcutNoun = "projection shortcut";

Novelty noveltyOf(const Step& step)
{
    const std::string& arithmetic = step.layer->arithmetic;
    return {.noun = "layer", .detail = arithmetic.empty() ? describe(step) : describe(step) + ": " + arithmetic};
}

Novelty noveltyOf(const Outline& outline, const Group& group)
{
    if (const PlannedLayer* conv = projectionIn(outline, group))
        return {.noun = shortcutNoun,
                .detail = fmt::format("a {} convolution from {} to {}", formatShape(Shape(conv->window.size(), 1)),
                                      formatCount(conv->input.back()), counted(conv->output.back(), "channel"))};
    std::map<std::string, std::int64_t> types;
    for (const Step& step : stepsIn(outline, group))
        ++types[step.type() == "branches" ? step.layer->settings.text("merge") : step.type()];
    std::vector<std::string> contents;
    contents.reserve(types.size());
    for (const auto& [type, count] : types)
        contents.push_back(fmt::format("{} {}", formatCount(count), type));
    if (group.kind == Group::Kind::Copy)
        return {"copy of the block", "copies of the block", listed(contents)};
    if (group.kind == Group::Kind::Branch)
        return {"branch", "branches", listed(contents)};
    return {.noun = "block", .detail = listed(contents)};
}

class Differ {
public:
    explicit Differ(Pairing pairing) : m_pairing(std::move(pairing))
    {
        for (int a = 0; a < m_pairing.a.size(); ++a) {
            if (const int b = m_pairing.alignment.inB(a); b != Alignment::none)
                ++m_keptScopes[m_pairing.a.steps[a].scope][m_pairing.b.steps[b].scope];
        }
        for (const auto& [outline, scopes] : {std::pair{&m_pairing.a, &m_scopesA}, {&m_pairing.b, &m_scopesB}}) {
            for (const Step& step : outline->steps)
                ++(*scopes)[step.scope];
        }
    }

    std::vector<DiffRow> rows()
    {
        std::vector<DiffRow> rows;
        int coveredA = 0;
        int coveredB = 0;
        for (const auto& [a, b] : m_pairing.alignment.pairs()) {
            if (a != Alignment::none && b != Alignment::none)
                rows.push_back(pairRow(a, b));
            else if (a >= coveredA)
                rows.push_back(loneRow(Change::Removed, a, coveredA));
            else if (b >= coveredB)
                rows.push_back(loneRow(Change::Added, b, coveredB));
        }
        rows = foldCopies(std::move(rows));
        for (DiffRow& row : rows) {
            if (row.change != Change::Added && row.change != Change::Removed)
                continue;
            const Novelty& novelty = m_novelties.at(row.reason);
            row.reason = novelty.reason(row.copies, row.change);
            if (novelty.noun == shortcutNoun) {
                m_shortcuts += row.change == Change::Added ? row.copies : -row.copies;
                m_inShortcuts += row.difference();
            }
        }
        return joinNeighbours(rows);
    }

    /// Where the difference lies, once rows() has been called.
    std::string gist(const Diff& diff) const
    {
        const auto size = [](const DiffRow& row) { return std::abs(row.difference()); };
        const auto costly = std::ranges::count_if(diff.rows, size);
        if (costly == 0)
            return std::ranges::all_of(diff.rows, [](const DiffRow& row) { return row.change == Change::Same; })
                       ? "Their layers are the same."
                       : "No layer's count differs.";
        if (m_shortcuts != 0 && m_inShortcuts == diff.difference())
            return fmt::format("The whole difference is {}.", counted(std::abs(m_shortcuts), shortcutNoun));
        const DiffRow& largest = *std::ranges::max_element(diff.rows, {}, size);
        if (costly == 1)
            return fmt::format("The whole difference is in {}.", largest.path());
        return fmt::format("The largest change is {} in {}.", formatDifference(largest.difference()), largest.path());
    }

private:
    /// One row for the largest group around the step of which nothing has a partner. Sets `covered` to its end.
    DiffRow loneRow(Change change, int index, int& covered)
    {
        const Outline& outline = change == Change::Added ? m_pairing.b : m_pairing.a;
        const auto isLone = [&](const Group& group) {
            const Alignment& alignment = m_pairing.alignment;
            int step = group.first;
            while (step < group.end &&
                   (change == Change::Added ? alignment.inA(step) : alignment.inB(step)) == Alignment::none)
                ++step;
            return step == group.end;
        };
        const Step& step = outline.steps[index];
        DiffRow::Side side = sideOf(step);
        Novelty novelty = noveltyOf(step);
        covered = index + 1;
        for (const int around : step.groups) {
            const Group& group = outline.groups[around];
            if (group.first != index || !isLone(group))
                continue;
            side = {group.path, group.container->address};
            for (const Step& inside : stepsIn(outline, group))
                side.parameters += inside.parameters;
            novelty = noveltyOf(outline, group);
            covered = group.end;
            break;
        }
        DiffRow row{.change = change, .reason = novelty.reason(1, change)};
        (change == Change::Added ? row.b : row.a) = std::move(side);
        m_novelties.try_emplace(row.reason, std::move(novelty));
        return row;
    }

    DiffRow pairRow(int a, int b) const
    {
        const Step& before = m_pairing.a.steps[a];
        const Step& after = m_pairing.b.steps[b];
        Reasons reasons = reasonsFor(m_pairing, a, b);
        DiffRow row{.a = sideOf(before), .b = sideOf(after)};
        const auto note = [&](Change change, std::string clause) {
            row.change = change;
            reasons.free.push_back(std::move(clause));
        };
        const bool changed = !reasons.costly.empty() || !reasons.free.empty();
        if (before.name != after.name && !(hasDefaultName(before) && hasDefaultName(after)))
            note(Change::Renamed, "renamed from " + before.name);
        if (before.scope != after.scope && isRenamed(before.scope, after.scope))
            note(Change::Renamed, fmt::format("{} is now called {}", before.scope, after.scope));
        else if (before.scope != after.scope)
            note(Change::Moved, moveBetween(before.scope, after.scope));
        else if (m_pairing.alignment.isMoved(b))
            note(Change::Moved, b == 0 ? "moved to the start" : "moved after " + m_pairing.b.steps[b - 1].title());
        if (changed)
            row.change = Change::Changed;

        row.reason = listed(reasons.costly);
        for (const std::string& clause : reasons.free)
            row.reason += (row.reason.empty() ? "" : "; ") + clause;
        return row;
    }

    /// A scope is gone, and most of its layers are in a new one that is nested as deeply.
    bool isRenamed(const std::string& from, const std::string& to) const
    {
        return !from.empty() && !to.empty() && !m_scopesB.contains(from) && !m_scopesA.contains(to) &&
               std::ranges::count(from, '.') == std::ranges::count(to, '.') &&
               2 * m_keptScopes.at(from).at(to) > std::min(m_scopesA.at(from), m_scopesB.at(to));
    }

    static std::string moveBetween(const std::string& from, const std::string& to)
    {
        if (to.empty() || from.starts_with(to + "."))
            return "moved out of " + from;
        if (from.empty() || to.starts_with(from + "."))
            return "moved into " + to;
        return fmt::format("moved from {} to {}", from, to);
    }

    Pairing m_pairing;
    /// Steps by scope, and of each scope of A the steps by their partner's scope.
    std::map<std::string, int> m_scopesA;
    std::map<std::string, int> m_scopesB;
    std::map<std::string, std::map<std::string, int>> m_keptScopes;
    /// By the reason for one copy.
    std::map<std::string, Novelty> m_novelties;
    std::int64_t m_shortcuts = 0;
    std::int64_t m_inShortcuts = 0;
};

} // namespace

Diff diff(const Plan& a, const Plan& b, Convention convention)
{
    a.requireSound();
    b.requireSound();
    const Counts countsA = countParameters(a, convention);
    const Counts countsB = countParameters(b, convention);
    Differ differ(pairLayers(outlineOf(a, convention), outlineOf(b, convention)));
    Diff diff{.totalA = countsA.total, .totalB = countsB.total, .rows = differ.rows()};
    const std::string tensors =
        countsA.tensors == countsB.tensors
            ? ""
            : fmt::format(", in {} where A has {}", counted(countsB.tensors, "tensor"), formatCount(countsA.tensors));
    diff.summary =
        fmt::format("B has {} A{}. {}", moreOrFewer(diff.difference(), "parameter"), tensors, differ.gist(diff));
    return diff;
}

} // namespace strata
