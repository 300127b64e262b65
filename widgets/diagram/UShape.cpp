#include "diagram/UShape.h"

#include "layers/LayerRule.h"
#include "layers/Merging.h"

#include <QCoreApplication>
#include <QStringList>

#include <algorithm>
#include <cmath>
#include <map>

namespace strata {

namespace {

/// An axis that changes by this factor starts another level. A convolution without padding changes it by less.
constexpr double levelFactor = 1.6;
/// The longest way must do this share of the work.
constexpr double leastShareOnTheWay = 0.7;
/// On each level of an arm, the layers after this many maps are drawn as one step, but for the last.
constexpr int mostMapsInARow = 4;

double positionsOf(const Shape& shape)
{
    return volume(shape) / shape.back();
}

bool isMuchLarger(const Shape& one, const Shape& other)
{
    for (std::size_t axis = 0; axis + 1 < one.size(); ++axis) {
        if (one[axis] >= levelFactor * other[axis])
            return true;
    }
    return false;
}

QString operationOf(const PlannedLayer& node)
{
    const std::string_view mode = layers::mergeModeOf(node.settings);
    QString type = QString::fromStdString(mode.empty() ? node.settings.type() : std::string(mode));
    Shape kernel(node.window.size());
    std::ranges::transform(node.window, kernel.begin(), &WindowAxis::size);
    if (kernel.empty())
        return type;
    QString words = type + ' ' + QString::fromStdString(formatShape(kernel));
    const WindowAxis& axis = node.window.back();
    if (axis.stride == 1 || axis.stride == axis.size)
        return words;
    return QCoreApplication::translate("UShape", "%1 at stride %2").arg(words).arg(axis.stride);
}

class UFinder {
    Q_DECLARE_TR_FUNCTIONS(UShape)

public:
    explicit UFinder(const Plan& plan) : m_plan(plan) {}

    std::optional<UShape> find()
    {
        followLongestWay();
        if (!doesMostOfTheWork() || !assignLevels() || !findSkips())
            return std::nullopt;
        const std::vector<Run> runs = shortened(splitIntoRuns());
        UShape found{.skips = m_skips};
        for (const Run& run : runs)
            found.maps.push_back(mapOf(run));
        const auto runOf = [&](int stop) {
            return static_cast<int>(std::ranges::lower_bound(runs, stop, {}, &Run::last) - runs.begin());
        };
        for (UShape::Skip& skip : found.skips) {
            skip.source = runOf(skip.source);
            skip.reader = runOf(skip.reader);
        }
        return found;
    }

private:
    /// A node on the longest way.
    struct Stop {
        int node = modelInput;
        int level = 0;
        bool sends = false;
        bool receives = false;
    };

    /// The stops that make one map.
    struct Run {
        int first = 0;
        int last = 0;
        int level = 0;
        bool sends = false;
        bool receives = false;
    };

    /// A block only passes on what its last layer gives.
    int producerOf(int node) const
    {
        while (node != modelInput && m_plan.nodes[node].settings.type() == "block")
            node = m_plan.nodes[node].inputs.front();
        return node;
    }

    std::int64_t workOf(int node) const
    {
        return node == modelInput || !m_plan.nodes[node].lists.empty() ? 0 : m_plan.nodes[node].totals.macs;
    }

    void followLongestWay()
    {
        std::vector<int> lengths;
        const auto lengthTo = [&](int node) { return node == modelInput ? 0 : lengths[node]; };
        for (const PlannedLayer& node : m_plan.nodes) {
            const int input = std::ranges::max(node.inputs, {}, [&](int one) { return lengthTo(producerOf(one)); });
            m_before.push_back(producerOf(input));
            lengths.push_back(lengthTo(m_before.back()) + 1);
        }
        for (int node = producerOf(m_plan.outputNode()); node != modelInput; node = m_before[node])
            m_way.push_back({.node = node});
        m_way.emplace_back();
        std::ranges::reverse(m_way);
        for (int stop = 0; stop < std::ssize(m_way); ++stop)
            m_stops[m_way[stop].node] = stop;
    }

    bool doesMostOfTheWork() const
    {
        double work = 0;
        for (const Stop& stop : m_way)
            work += static_cast<double>(workOf(stop.node));
        return work >= leastShareOnTheWay * static_cast<double>(m_plan.totals.macs);
    }

    /// Returns false if the way goes down again after it has gone up. Tokens and pooled gates keep the level.
    bool assignLevels()
    {
        std::vector<double> positions{positionsOf(m_plan.input)};
        Shape latest = m_plan.input;
        int level = 0;
        for (Stop& stop : m_way) {
            const Shape& shape = m_plan.outputOf(stop.node);
            if (shape.size() == latest.size() && positionsOf(shape) > 1) {
                if (isMuchLarger(latest, shape)) {
                    if (++level < std::ssize(positions))
                        return false;
                    positions.push_back(positionsOf(shape));
                } else if (isMuchLarger(shape, latest)) {
                    const auto misfit = [&](double count) { return std::abs(std::log(count / positionsOf(shape))); };
                    const auto nearest =
                        std::ranges::min_element(positions.begin(), positions.begin() + level, {}, misfit);
                    level = static_cast<int>(nearest - positions.begin());
                }
                latest = shape;
            }
            stop.level = level;
        }
        return true;
    }

    /// Returns false if there is none, or if one joins two levels. Until the maps are known, their ends are stops.
    bool findSkips()
    {
        const auto deepest = std::ranges::max_element(m_way, {}, &Stop::level);
        const int bottom = static_cast<int>(deepest - m_way.begin());
        for (int reader = bottom + 1; reader < std::ssize(m_way); ++reader) {
            const PlannedLayer& node = m_plan.nodes[m_way[reader].node];
            for (const int input : node.inputs) {
                int from = producerOf(input);
                const QString via =
                    m_stops.contains(from) ? QString() : QString::fromStdString(m_plan.nodes[from].name());
                while (!m_stops.contains(from))
                    from = m_before[from];
                const int source = m_stops.at(from);
                // A shortcut around the step down to the bottom is no skip.
                if (source >= bottom || m_way[reader].level == deepest->level)
                    continue;
                if (m_way[source].level != m_way[reader].level)
                    return false;
                m_way[source].sends = m_way[reader].receives = true;
                m_skips.push_back({source, reader, operationOf(node), m_plan.outputOf(input), via});
            }
        }
        return !m_skips.empty();
    }

    std::vector<Run> splitIntoRuns() const
    {
        std::vector<Run> runs;
        for (int at = 0; at < std::ssize(m_way); ++at) {
            const Stop& stop = m_way[at];
            if (runs.empty() || stop.level != runs.back().level || workOf(stop.node) > 0)
                runs.push_back({.first = at, .level = stop.level});
            runs.back().last = at;
            runs.back().sends |= stop.sends;
            runs.back().receives |= stop.receives;
        }
        return runs;
    }

    /// A map between a skip's end and a change of level would stand in the way of the skip.
    static bool blocksASkip(const Run& before, const Run& run, const Run& after)
    {
        if (run.level == after.level)
            return run.level < before.level && !run.receives && after.receives;
        return run.level == before.level && run.level < after.level && !run.sends && before.sends;
    }

    static std::vector<Run> shortened(const std::vector<Run>& runs)
    {
        std::vector<Run> kept{runs.front()};
        int inARow = 1;
        for (std::size_t at = 1; at < runs.size(); ++at) {
            Run run = runs[at];
            const Run previous = kept.back();
            const bool staysLevel = at + 1 < runs.size() && runs[at + 1].level == previous.level;
            const bool isCrowded = inARow >= mostMapsInARow && staysLevel && !previous.sends && !previous.receives;
            if (isCrowded || (kept.size() > 1 && blocksASkip(kept[kept.size() - 2], previous, run))) {
                run.first = previous.first;
                kept.pop_back();
                --inARow;
            }
            inARow = run.level == previous.level ? inARow + 1 : 1;
            kept.push_back(run);
        }
        return kept;
    }

    UShape::FeatureMap mapOf(const Run& run) const
    {
        if (run.first == 0)
            return {.shape = m_plan.input, .name = tr("input")};
        QStringList operations;
        int learning = 0;
        for (int stop = run.first; stop <= run.last; ++stop) {
            learning += workOf(m_way[stop].node) > 0 ? 1 : 0;
            if (!m_way[stop].receives)
                operations << operationOf(m_plan.nodes[m_way[stop].node]);
        }
        return {.level = run.level,
                .shape = m_plan.outputOf(m_way[run.last].node),
                .step = learning > 2 ? tr("%1 layers").arg(operations.size()) : operations.join(", "),
                .name = QString::fromStdString(m_plan.nodes[m_way[run.first].node].path).section('.', 0, 0)};
    }

    const Plan& m_plan;
    /// For each node, this is the input that has come the longest way.
    std::vector<int> m_before;
    std::vector<Stop> m_way;
    /// These index m_way by node.
    std::map<int, int> m_stops;
    std::vector<UShape::Skip> m_skips;
};

} // namespace

std::optional<UShape> findUShape(const Plan& plan)
{
    return plan.problems.empty() ? UFinder(plan).find() : std::nullopt;
}

} // namespace strata
