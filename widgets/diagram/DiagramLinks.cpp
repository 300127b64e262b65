#include "diagram/DiagramLinks.h"

#include "diagram/Lanes.h"
#include "graph/LinkEdits.h"
#include "graph/Links.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

namespace strata {

namespace {

using Kind = Diagram::Kind;
using Link = Diagram::Link;
using Row = Diagram::Row;

/// Finds the rows at which the links of a Plan start and end.
class LinkTracer {
public:
    LinkTracer(const Diagram& diagram, const Plan& plan)
    {
        for (int row = 0; row < std::ssize(diagram.rows); ++row) {
            if (diagram.rows[row].hasOutput())
                m_ends.try_emplace(diagram.rows[row].address, Ends{.entry = row}).first->second.exit = row;
        }
        for (const Diagram::Frame& frame : diagram.frames) {
            int last = frame.lastRow;
            while (diagram.rows[last].kind == Kind::Problem)
                --last;
            m_ends[diagram.rows[frame.firstRow].address].exit = last;
        }
        for (const PlannedLayer& node : plan.nodes)
            m_nodes.emplace(node.path, &node);
    }

    /// Unlike PlannedLayer::links, this goes on past a broken path.
    void trace(const PlannedLayer& reader, const std::string& key, std::vector<Link>& links) const
    {
        const std::vector<std::string> paths = linkedPaths(reader.settings, key);
        for (int index = 0; index < std::ssize(paths); ++index) {
            Link link{.reader = reader.address,
                      .setting = key,
                      .index = index,
                      .sourcePath = QString::fromStdString(paths[index]),
                      .readerPath = QString::fromStdString(reader.path),
                      .readerRow = endsOf(reader.address).entry};
            if (const std::optional<LayerAddress> source = sourceOf(reader, paths[index])) {
                link.source = *source;
                link.sourceRow = endsOf(*source).exit;
            }
            if (link.sourceRow != link.readerRow)
                links.push_back(std::move(link));
        }
    }

private:
    /// An open container reads at its head, and gives its output at its foot.
    struct Ends {
        int entry = 0;
        int exit = 0;
    };

    /// A layer that is folded away has those of its container, which is the last address before its own.
    Ends endsOf(const LayerAddress& address) const { return std::prev(m_ends.upper_bound(address))->second; }

    std::optional<LayerAddress> sourceOf(const PlannedLayer& reader, const std::string& path) const
    {
        if (path == inputPath)
            return LayerAddress();
        const auto found = m_nodes.find(followedFrom(reader.path, path));
        if (found == m_nodes.end() || found->second > &reader || !canLink(found->second->address, reader.address))
            return std::nullopt;
        return found->second->address;
    }

    std::map<LayerAddress, Ends> m_ends;
    std::unordered_map<std::string_view, const PlannedLayer*> m_nodes;
};

/// A layer in a repeated block has the links of its first copy.
std::vector<Link> traceLinks(const Diagram& diagram, const Plan& plan)
{
    std::vector<Link> links;
    std::optional<LinkTracer> tracer;
    std::set<std::pair<LayerAddress, std::string>> traced;
    for (const PlannedLayer& node : plan.nodes) {
        for (const Setting& setting : node.settings.schema().settings) {
            if (!isLink(setting) || !node.settings.has(setting.key) ||
                !traced.emplace(node.address, setting.key).second)
                continue;
            if (!tracer)
                tracer.emplace(diagram, plan);
            tracer->trace(node, setting.key, links);
        }
    }
    std::ranges::stable_sort(links, {}, [](const Link& link) { return std::pair(link.sourceRow, link.readerRow); });
    return links;
}

/// Spans count half rows. A link arrives in the upper half and leaves in the lower, so a lane is free again at once.
void putOnLanes(Diagram& diagram)
{
    std::vector<LaneSpan> spans;
    std::vector<std::size_t> spanOfLink;
    spanOfLink.reserve(diagram.links.size());
    for (const Link& link : diagram.links) {
        const int first = link.isBroken() ? 2 * link.readerRow : 2 * link.sourceRow + 1;
        if (spans.empty() || spans.back().first != first)
            spans.push_back({.first = first});
        spans.back().last = 2 * link.readerRow;
        spanOfLink.push_back(spans.size() - 1);
    }
    const std::vector<int> lanes = assignLanes(spans);
    for (std::size_t at = 0; at < diagram.links.size(); ++at) {
        diagram.links[at].lane = lanes[spanOfLink[at]];
        diagram.linkLanes = std::max(diagram.linkLanes, diagram.links[at].lane + 1);
    }
}

/// Takes out the piece of rail between each row that is cut off and the node before it.
void cutRails(Diagram& diagram)
{
    std::vector<Diagram::Rail> pieces;
    for (Diagram::Rail rail : diagram.rails) {
        int previous = rail.firstRow;
        for (int at = rail.firstRow + 1; at < rail.lastRow; ++at) {
            const Row& row = diagram.rows[at];
            if (row.lane != rail.lane || row.kind == Kind::Problem)
                continue;
            if (row.isCutOff) {
                if (previous > rail.firstRow)
                    pieces.push_back({rail.firstRow, previous, rail.firstLane, rail.lane, rail.lane});
                rail.firstRow = at;
                rail.firstLane = rail.lane;
            }
            previous = at;
        }
        pieces.push_back(rail);
    }
    diagram.rails = std::move(pieces);
}

} // namespace

void addLinks(Diagram& diagram, const Plan& plan)
{
    diagram.links = traceLinks(diagram, plan);
    for (const Link& link : diagram.links) {
        Row& reader = diagram.rows[link.readerRow];
        reader.endsLinks = true;
        reader.isCutOff = reader.isCutOff || (link.setting == "from" && link.reader == reader.address);
        if (!link.isBroken())
            diagram.rows[link.sourceRow].startsLinks = true;
    }
    putOnLanes(diagram);
    cutRails(diagram);
}

bool touches(const Diagram& diagram, const Link& link, int row)
{
    const Row& at = diagram.rows[row];
    return row == link.sourceRow || row == link.readerRow ||
           (at.isLayer() && (at.address == link.source || at.address == link.reader));
}

std::vector<Link> linksAt(const Diagram& diagram, int row)
{
    std::vector<Link> links;
    std::ranges::copy_if(diagram.links, std::back_inserter(links),
                         [&](const Link& link) { return touches(diagram, link, row); });
    return links;
}

} // namespace strata
