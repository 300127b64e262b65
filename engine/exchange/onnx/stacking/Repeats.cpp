#include "exchange/onnx/stacking/Units.h"
#include "layers/Catalogue.h"

#include <algorithm>
#include <limits>

namespace strata::onnx {
namespace {

constexpr int longestPeriod = 128;

/// What matters of a unit for whether it repeats. Places count the layers in the order in which they run.
struct Likeness {
    /// It is equal for units that one layer of a block can stand for.
    int pattern = 0;
    int firstPlace = 0;
    /// The earliest place that a link in it leads to.
    int reach = std::numeric_limits<int>::max();
    bool hasTensors = false;
};

/// `copies` times `period` units, from `start` on.
struct Repetition {
    int start = 0;
    int period = 0;
    int copies = 0;
    /// It is higher where the copies start as a person would have them start.
    std::pair<std::size_t, int> neatness;

    int length() const { return period * copies; }
};

class Folder {
public:
    explicit Folder(Steps& steps) : m_steps(steps) {}

    /// Gives the likeness of each unit as it was, since equal lists fold alike.
    std::vector<Likeness> fold(Units& units)
    {
        std::vector<Likeness> likenesses(units.size());
        for (std::size_t at = 0; at < units.size(); ++at)
            likenesses[at] = foldWithin(units[at]);

        Units result;
        for (int at = 0; at < std::ssize(units);) {
            const Repetition found = bestFrom(units, likenesses, at);
            const int start = found.copies > 0 ? found.start : at + 1;
            std::move(units.begin() + at, units.begin() + start, std::back_inserter(result));
            if (found.copies > 0)
                result.push_back(blockOf(units, found));
            at = start + found.length();
        }
        units = std::move(result);
        return likenesses;
    }

private:
    Likeness foldWithin(Unit& unit)
    {
        const Step& step = m_steps[*unit.step];
        Likeness likeness{.firstPlace = static_cast<int>(m_places.size()), .hasTensors = !step.tensors.empty()};
        std::string text = step.kind;
        for (Units& list : unit.lists) {
            for (const Likeness& inner : fold(list)) {
                text += fmt::format(" {}", inner.pattern);
                likeness.reach = std::min(likeness.reach, inner.reach);
                likeness.hasTensors = likeness.hasTensors || inner.hasTensors;
            }
            text += '|';
            for (const Unit& inner : list)
                text += fmt::format("{} ", inner.lists.size());
        }
        for (const Setting& setting : step.settings->schema().settings)
            text += ';' + formatValue(step.settings->value(setting.key));

        const int place = static_cast<int>(m_places.size());
        const auto noteLink = [&](const char* key, int target) {
            text += fmt::format("{} {}", key, place - m_places.at(target));
            likeness.reach = std::min(likeness.reach, m_places.at(target));
        };
        if (unit.from)
            noteLink("from", *unit.from);
        for (const int target : unit.with)
            noteLink("with", target);
        if (unit.shares) // It cannot name "the copy that I am in", as a link can.
            likeness.reach = -1;
        m_places[*unit.step] = place;
        likeness.pattern = m_patterns.try_emplace(text, static_cast<int>(m_patterns.size())).first->second;
        return likeness;
    }

    /// Finds the longest repetition among those that could start at `first`. It may start a little later instead.
    Repetition bestFrom(const Units& units, const std::vector<Likeness>& likenesses, int first) const
    {
        Repetition best;
        const int left = static_cast<int>(units.size()) - first;
        for (int period = 1; period <= std::min(left / 2, longestPeriod); ++period) {
            int length = period;
            while (length < left && likenesses[first + length].pattern == likenesses[first + length - period].pattern)
                ++length;
            for (int start = first; length >= 2 * period && start <= first + length % period; ++start) {
                Repetition candidate{start, period, length / period};
                if (candidate.length() < best.length() || !isWorthFolding(units, likenesses, candidate))
                    continue;
                candidate.neatness = neatnessOf(std::span(units).subspan(start, period));
                if (candidate.length() > best.length() || (period == best.period && candidate.neatness > best.neatness))
                    best = candidate;
            }
        }
        return best;
    }

    /// A link can stay within its own copy, but cannot name the copy before. Two plain layers read better unfolded.
    static bool isWorthFolding(const Units& units, const std::vector<Likeness>& likenesses, const Repetition& found)
    {
        const auto copy = std::span(likenesses).subspan(found.start, found.period);
        const auto merges = [](const Unit& unit) { return !unit.lists.empty() || !unit.with.empty(); };
        if (std::ranges::none_of(copy, &Likeness::hasTensors) ||
            (found.copies == 2 && std::ranges::none_of(std::span(units).subspan(found.start, found.period), merges)))
            return false;
        for (int at = 0; at < found.length(); ++at) {
            if (likenesses[found.start + at].reach < likenesses[found.start + at - at % found.period].firstPlace)
                return false;
        }
        return true;
    }

    std::pair<std::size_t, int> neatnessOf(std::span<const Unit> copy) const
    {
        const Step& first = m_steps[*copy.front().step];
        const bool opens = !copy.front().lists.empty() || choosesItsChannels(typeOf(*first.settings).family);
        return {moduleAround(copy).value_or(ModulePath()).size(), opens ? 2 : static_cast<int>(!first.tensors.empty())};
    }

    static Unit blockOf(Units& units, const Repetition& found)
    {
        Unit block{.lists = std::vector<Units>(found.copies)};
        for (int at = 0; at < found.length(); ++at)
            block.lists[at / found.period].push_back(std::move(units[found.start + at]));
        block.module = moduleWithin(block);
        // One name serves all the copies, so "conv1", "conv2" and "conv3" become "conv".
        for (int at = 0; at < found.period; ++at) {
            Unit& first = block.lists[0][at];
            const std::optional<ModulePath>& second = block.lists[1][at].module;
            if (first.lists.empty() && first.module && second && first.module->back() != second->back())
                first.module.reset();
        }
        return block;
    }

    Steps& m_steps;
    /// By step.
    std::map<int, int> m_places{{0, 0}};
    std::map<std::string, int> m_patterns;
};

} // namespace

void foldRepeats(Steps& steps, Units& units)
{
    Folder(steps).fold(units);
}

} // namespace strata::onnx
