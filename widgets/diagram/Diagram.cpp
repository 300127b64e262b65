#include "diagram/Diagram.h"

#include "diagram/DiagramLinks.h"
#include "diagram/DiagramText.h"
#include "diagram/Folding.h"
#include "graph/Edits.h"
#include "layers/Merging.h"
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

bool shows(const Row& row, const LayerAddress& layer)
{
    return layer == row.address || (row.folded && isInside(layer, row.address));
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
        m_diagram.parameters = m_plan.totals.parameters();
        add({}, {.kind = Kind::Input,
                 .above = {0},
                 .below = {0},
                 .name = tr("input"),
                 .shape = model.input,
                 .output = DiagramText::shape(model.input)});
        addProblems({}, 0);
        addList(model.layers, {}, {});
        add({}, {.kind = Kind::Output,
                 .address = end,
                 .above = end,
                 .below = end,
                 .name = tr("output"),
                 .output = DiagramText::shape(m_plan.output)});
        m_diagram.rails.push_back({.lastRow = lastRow()});
        addLinks(m_diagram, m_plan);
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
        bool isRead = false;
    };

    void index(const std::vector<PlannedLayer>& layers)
    {
        for (const PlannedLayer& layer : layers) {
            Uses& uses = m_uses.try_emplace(layer.address, Uses{&layer}).first->second;
            uses.parameters += layer.totals.parameters();
            uses.isRead = uses.isRead || !layer.isUnread;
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
        row.path = place.path + row.name;
        row.identity = QString::number(static_cast<int>(row.kind)) + ' ' + row.path;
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

    /// Whether nothing reads the row's layer, or one that it has folded away.
    bool isUnread(const Row& row) const
    {
        for (auto uses = m_uses.lower_bound(row.address); uses != m_uses.end() && shows(row, uses->first); ++uses) {
            if (uses->second.first && !uses->second.isRead)
                return true;
        }
        return false;
    }

    std::vector<Mark> marksOf(const Layer& layer, const Row& row, const PlannedLayer* planned) const
    {
        const Settings& settings = layer.settings;
        const auto differs = [&](const char* key) { return settings.schema().find(key) && !settings.isInitial(key); };
        std::vector<Mark> marks;
        if (isUnread(row))
            marks.push_back(Mark::Unread);
        if (planned ? planned->frozen && (!planned->tensors.empty() || !layer.lists.empty()) : differs("frozen"))
            marks.push_back(Mark::Frozen);
        if (differs("shares"))
            marks.push_back(Mark::Shared);
        if (differs("restore"))
            marks.push_back(Mark::NotRestored);
        std::optional<Mark> start;
        for (auto mark = m_startMarks.lower_bound(row.address); mark != m_startMarks.end(); ++mark) {
            if (!shows(row, mark->first))
                break;
            start = std::max(start.value_or(Mark::Fresh), mark->second);
        }
        if (start)
            marks.push_back(*start);
        return marks;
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
        const Shape shape = uses.first ? uses.first->output : Shape();
        const bool open = !layer.lists.empty() && !m_folding.isFolded(address);
        Row row{.kind = layer.lists.empty() ? Kind::Layer : Kind::Container,
                .address = address,
                .above = address,
                .below = open ? extended(extended(address, 0), 0) : positionAfter(address),
                .family = typeOf(layer.settings).family,
                .name = QString::fromStdString(layer.name),
                .detail = DiagramText::detail(layer, uses.first, place.path),
                .merge = QString::fromStdString(std::string(layers::mergeModeOf(layer.settings))),
                .shape = shape,
                .output = DiagramText::shape(shape),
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
    std::vector<int> lanesOfBranches(const Layer& layer, const LayerAddress& address, int trunk) const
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
        const std::vector<int> lanes = lanesOfBranches(layer, address, place.lane);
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
                    .merge = m_diagram.rows[head].merge,
                    .shape = m_diagram.rows[head].shape,
                    .output = std::exchange(m_diagram.rows[head].output, {})});
        m_diagram.rows.back().path = m_diagram.rows[head].path;
        m_diagram.rows.back().identity = "merge of " + m_diagram.rows[head].identity;
        for (const int lane : lanes) {
            if (lane != place.lane)
                m_diagram.rails.push_back({head, lastRow(), place.lane, lane, place.lane});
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

} // namespace strata
