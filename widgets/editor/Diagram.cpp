#include "editor/Diagram.h"

#include "core/Text.h"
#include "editor/Folding.h"
#include "graph/Edits.h"
#include "network/Parameters.h"

#include <QCoreApplication>

#include <algorithm>
#include <numeric>
#include <set>

namespace strata {

namespace {

using Kind = Diagram::Kind;
using Mark = Diagram::Mark;
using Row = Diagram::Row;

LayerAddress extended(LayerAddress address, int index)
{
    address.push_back(index);
    return address;
}

QString shapeText(const Shape& shape)
{
    return shape.empty() ? QStringLiteral("?") : QString::fromStdString(formatShape(shape));
}

std::int64_t countLeaves(const Layer& layer)
{
    std::int64_t count = layer.lists.empty() ? 1 : 0;
    for (const Layers& list : layer.lists) {
        for (const Layer& inner : list)
            count += countLeaves(inner);
    }
    return count;
}

class Layout {
    Q_DECLARE_TR_FUNCTIONS(Diagram)

public:
    Layout(const Plan& plan, const Folding& folding, const WeightMatch* start) : m_plan(plan), m_folding(folding)
    {
        index(plan.nodes);
        if (start)
            index(*start);
    }

    Diagram build(const Model& model)
    {
        const LayerAddress end{static_cast<int>(model.layers.size())};
        m_diagram.parameters = m_plan.totals.trainable + m_plan.totals.frozen;
        add({},
            {.kind = Kind::Input, .above = {0}, .below = {0}, .name = tr("input"), .output = shapeText(model.input)});
        addProblems({}, 0);
        addList(model.layers, {}, {});
        add({}, {.kind = Kind::Output,
                 .address = end,
                 .above = end,
                 .below = end,
                 .name = tr("output"),
                 .output = shapeText(m_plan.output)});
        m_diagram.rails.push_back({.lastRow = lastRow()});
        return std::move(m_diagram);
    }

private:
    /// What all rows of one list have in common.
    struct Place {
        QString path;
        int lane = 0;
        int lastLane = 0;
        int depth = 0;
    };

    struct Uses {
        const PlannedLayer* first = nullptr;
        std::int64_t parameters = 0;
    };

    void index(const std::vector<PlannedLayer>& layers)
    {
        for (const PlannedLayer& layer : layers) {
            Uses& uses = m_uses.try_emplace(layer.address, Uses{&layer}).first->second;
            uses.parameters += layer.totals.trainable + layer.totals.frozen;
        }
    }

    void index(const WeightMatch& start)
    {
        const std::set<std::string> fresh(start.fresh.begin(), start.fresh.end());
        std::set<std::string> misfits;
        for (const WeightMatch::Misfit& misfit : start.misfits)
            misfits.insert(misfit.name);
        for (const PlannedTensor& tensor : m_plan.tensors) {
            if (misfits.contains(tensor.name))
                m_startMarks[tensor.owner] = Mark::Misfit;
            else if (tensor.restore && fresh.contains(tensor.name))
                m_startMarks.try_emplace(tensor.owner, Mark::Fresh);
        }
    }

    int lastRow() const { return static_cast<int>(m_diagram.rows.size()) - 1; }

    void add(const Place& place, Row row)
    {
        row.identity = QString("%1 %2%3").arg(QString::number(static_cast<int>(row.kind)), place.path, row.name);
        row.lane = place.lane;
        row.lastLane = std::max(place.lane, place.lastLane);
        row.depth = place.depth;
        m_diagram.rows.push_back(std::move(row));
    }

    /// Those of the layer in row `at`, and of all that it has folded away.
    void addProblems(const Place& place, int at)
    {
        const Row owner = m_diagram.rows[at];
        std::set<LayerAddress> shown;
        for (const Problem& problem : m_plan.problems) {
            const bool hidden = owner.folded && isInside(problem.address, owner.address);
            if ((problem.address != owner.address && !hidden) || !shown.insert(problem.address).second)
                continue;
            m_diagram.rows[at].faulty = true;
            const LayerAddress below = m_diagram.rows.back().below;
            add(place, {.kind = Kind::Problem,
                        .address = owner.address,
                        .above = below,
                        .below = below,
                        .detail = QString::fromStdString((hidden ? problem.path + ": " : "") + problem.message),
                        .faulty = true,
                        .problem = problem});
        }
    }

    std::vector<Mark> marksOf(const Layer& layer, const Row& row, const PlannedLayer* planned) const
    {
        const Settings& settings = layer.settings;
        const auto differs = [&](const char* key) { return settings.schema().find(key) && !settings.isInitial(key); };
        std::vector<Mark> marks;
        if (planned ? planned->frozen && (!planned->tensors.empty() || !layer.lists.empty()) : differs("frozen"))
            marks.push_back(Mark::Frozen);
        if (differs("shares"))
            marks.push_back(Mark::Shared);
        if (differs("restore"))
            marks.push_back(Mark::NotRestored);
        std::optional<Mark> start;
        for (auto mark = m_startMarks.lower_bound(row.address); mark != m_startMarks.end(); ++mark) {
            if (mark->first != row.address && !(row.folded && isInside(mark->first, row.address)))
                break;
            start = std::max(start.value_or(Mark::Fresh), mark->second);
        }
        if (start)
            marks.push_back(*start);
        return marks;
    }

    static QString detailOf(const Layer& layer, const PlannedLayer* planned)
    {
        const Settings& settings = layer.settings;
        if (layer.type() == "branches")
            return tr("%1 branches, %2").arg(layer.lists.size()).arg(QString::fromStdString(settings.text("merge")));
        if (layer.type() == "block") {
            const std::int64_t leaves = countLeaves(layer);
            const QString layers = leaves == 1 ? tr("1 layer") : tr("%1 layers").arg(leaves);
            return settings.has("repeat") ? tr("%1 × %2").arg(settings.integer("repeat")).arg(layers) : layers;
        }
        const int axes = planned ? static_cast<int>(planned->window.size()) : 0;
        QString detail = QString::fromStdString(describeSettings(settings, axes));
        if (layer.name.starts_with(layer.type()))
            return detail;
        return QString::fromStdString(layer.type()) + (detail.isEmpty() ? "" : ", " + detail);
    }

    void addList(const Layers& layers, const LayerAddress& list, const Place& place)
    {
        for (int at = 0; at < std::ssize(layers); ++at) {
            m_diagram.positions.push_back(extended(list, at));
            addLayer(layers[at], extended(list, at), place);
        }
        m_diagram.positions.push_back(extended(list, static_cast<int>(layers.size())));
    }

    void addInnerList(const Layers& layers, const LayerAddress& list, const Place& place, const QString& ifEmpty)
    {
        addList(layers, list, place);
        if (const LayerAddress only = extended(list, 0); layers.empty())
            add(place, {.kind = Kind::Empty, .address = only, .above = only, .below = only, .detail = ifEmpty});
    }

    void addLayer(const Layer& layer, const LayerAddress& address, const Place& place)
    {
        const Uses uses = m_uses[address];
        const bool open = !layer.lists.empty() && !m_folding.isFolded(address);
        Row row{.kind = layer.lists.empty() ? Kind::Layer : Kind::Container,
                .address = address,
                .above = address,
                .below = open ? extended(extended(address, 0), 0) : positionAfter(address),
                .family = typeOf(layer.settings).family,
                .name = QString::fromStdString(layer.name),
                .detail = detailOf(layer, uses.first),
                .output = shapeText(uses.first ? uses.first->output : Shape()),
                .parameters = uses.parameters,
                .folded = !layer.lists.empty() && !open};
        row.marks = marksOf(layer, row, uses.first);
        add(place, std::move(row));
        const int head = lastRow();
        if (open && layer.type() == "branches") {
            addBranches(layer, address, place);
            addProblems(place, head);
            return;
        }
        addProblems(place, head);
        if (!open)
            return;
        Place inside = place;
        inside.path += m_diagram.rows[head].name + '.';
        ++inside.depth;
        addInnerList(layer.lists.front(), extended(address, 0), inside, tr("drop layers here"));
        m_diagram.frames.push_back({.firstRow = head, .lastRow = lastRow(), .depth = place.depth});
    }

    int lanesNeeded(const Layers& layers, const LayerAddress& list) const
    {
        int widest = 1;
        for (int at = 0; at < std::ssize(layers); ++at) {
            const LayerAddress address = extended(list, at);
            int lanes = 0;
            for (int inner = 0; inner < std::ssize(layers[at].lists) && !m_folding.isFolded(address); ++inner)
                lanes += lanesNeeded(layers[at].lists[inner], extended(address, inner));
            widest = std::max(widest, lanes);
        }
        return widest;
    }

    /// By branch. The shortest keeps to the trunk, so a residual's shortcut runs straight and its layers stand out.
    std::vector<int> assignLanes(const Layer& layer, const LayerAddress& address, int trunk) const
    {
        std::vector<int> order(layer.lists.size());
        std::iota(order.rbegin(), order.rend(), 0);
        std::iter_swap(order.begin(),
                       std::ranges::min_element(order, {}, [&](int at) { return layer.lists[at].size(); }));
        std::vector<int> lanes(order.size());
        for (const int branch : order) {
            lanes[branch] = trunk;
            trunk += lanesNeeded(layer.lists[branch], extended(address, branch));
        }
        return lanes;
    }

    void addBranches(const Layer& layer, const LayerAddress& address, const Place& place)
    {
        const int head = lastRow();
        const std::vector<int> lanes = assignLanes(layer, address, place.lane);
        Place inside = place;
        inside.lastLane = std::max(place.lastLane, std::ranges::max(lanes));
        for (int branch = 0; branch < std::ssize(lanes); ++branch) {
            inside.path = QString("%1%2.%3.").arg(place.path, m_diagram.rows[head].name, QString::number(branch));
            inside.lane = lanes[branch];
            addInnerList(layer.lists[branch], extended(address, branch), inside, tr("identity"));
        }
        add(place, {.kind = Kind::Merge,
                    .address = address,
                    .above = m_diagram.positions.back(),
                    .below = positionAfter(address),
                    .name = QString::fromStdString(layer.settings.text("merge")),
                    .output = std::exchange(m_diagram.rows[head].output, {})});
        m_diagram.rows.back().identity = "merge of " + m_diagram.rows[head].identity;
        for (const int lane : lanes) {
            if (lane != place.lane)
                m_diagram.rails.push_back({.firstRow = head, .lastRow = lastRow(), .trunk = place.lane, .lane = lane});
        }
    }

    const Plan& m_plan;
    const Folding& m_folding;
    std::map<LayerAddress, Uses> m_uses;
    std::map<LayerAddress, Mark> m_startMarks;
    Diagram m_diagram;
};

} // namespace

Diagram layOut(const Model& model, const Plan& plan, const Folding& folding, const WeightMatch* start)
{
    return Layout(plan, folding, start).build(model);
}

QString markName(Mark mark)
{
    switch (mark) {
    case Mark::Frozen: return Layout::tr("frozen");
    case Mark::Shared: return Layout::tr("shared");
    case Mark::NotRestored: return Layout::tr("not restored");
    case Mark::Fresh: return Layout::tr("fresh");
    case Mark::Misfit: break;
    }
    return Layout::tr("fresh: other shape");
}

QString describe(const Row& row)
{
    QStringList parts{row.name, row.detail};
    if (!row.output.isEmpty())
        parts << Layout::tr("shape %1").arg(row.output);
    if (row.parameters > 0)
        parts << Layout::tr("%1 parameters").arg(QString::fromStdString(formatCount(row.parameters)));
    for (const Mark mark : row.marks)
        parts << markName(mark);
    if (row.folded)
        parts << Layout::tr("folded");
    parts.removeAll(QString());
    return parts.join(", ");
}

} // namespace strata
