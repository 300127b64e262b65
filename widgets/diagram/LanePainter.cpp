#include "diagram/LanePainter.h"

#include "common/Theme.h"
#include "diagram/Drawing.h"

#include <QPainter>
#include <QPainterPath>

#include <algorithm>
#include <array>

namespace strata {

namespace {

using Link = Diagram::Link;

constexpr double cornerRadius = 7;
/// These two are measured from the centre of a node.
constexpr double dotDistance = 12;
constexpr double tipDistance = 9;
/// Where links both end and start at one row, they pass this far above and below its middle.
constexpr double passingShift = 4;
constexpr double pointerReach = 5;

/// Orange and yellow are left out, since they would look like a problem.
QColor laneColour(int lane)
{
    static constexpr std::array hues{2, 6, 5, 3};
    const Colours& colours = Theme::colours();
    return blend(blend(Theme::seriesColour(hues[lane % hues.size()]), colours.mutedText, 0.6), colours.surface, 0.8);
}

} // namespace

LanePainter::LanePainter(const DiagramPainter& stack, int firstRow, int lastRow) : m_stack(stack), m_lastRow(lastRow)
{
    for (const Link& link : stack.diagram().links) {
        if (link.readerRow >= firstRow && (link.isBroken() ? link.readerRow : link.sourceRow) <= lastRow)
            m_links.push_back(&link);
    }
}

LanePainter::Route LanePainter::routeOf(const Link& link) const
{
    const std::vector<Diagram::Row>& rows = m_stack.diagram().rows;
    const double rise = rows[link.readerRow].startsLinks ? passingShift : 0;
    Route route{.lane = m_stack.linkLaneX(link.lane),
                .tip = m_stack.nodeCentre(link.readerRow) - QPointF(tipDistance, rise)};
    if (link.isBroken())
        route.start = {route.lane, route.tip.y()};
    else
        route.start = m_stack.nodeCentre(link.sourceRow) +
                      QPointF(-dotDistance, rows[link.sourceRow].endsLinks ? passingShift : 0);
    return route;
}

void LanePainter::paint(QPainter& painter) const
{
    paintLinks(painter, m_links, false);
}

void LanePainter::highlight(QPainter& painter, const Filter& chosen) const
{
    Links links;
    std::ranges::copy_if(m_links, std::back_inserter(links), [&](const Link* link) { return chosen(*link); });
    paintLinks(painter, links, true);
}

void LanePainter::paintDraft(QPainter& painter, int sourceRow, int readerRow) const
{
    const Route route{.start = m_stack.nodeCentre(sourceRow) - QPointF(dotDistance, 0),
                      .lane = m_stack.handleCentre(sourceRow).x() - 9,
                      .tip = m_stack.nodeCentre(readerRow) - QPointF(tipDistance, 0)};
    paintBundle(painter, {route}, drawing::linePen(Theme::colours().accent, 2));
}

void LanePainter::paintLinks(QPainter& painter, const Links& links, bool highlighted) const
{
    const double width = highlighted ? 2 : std::min(1.5, m_stack.linkLaneWidth() / 3);
    for (auto next = links.begin(); next != links.end();) {
        const Link& first = **next;
        if (first.isBroken()) {
            paintStub(painter, routeOf(**next++));
            continue;
        }
        std::vector<Route> values;
        std::vector<Route> sizes;
        for (; next != links.end() && (*next)->sourceRow == first.sourceRow; ++next) {
            std::vector<Route>& routes = (*next)->isSizeOnly() ? sizes : values;
            // One reader beyond the last row is enough to draw the lane through.
            if (routes.empty() || routes.back().tip.y() < (m_lastRow + 1.0) * DiagramPainter::rowHeight)
                routes.push_back(routeOf(**next));
        }
        const QPen solid = drawing::linePen(highlighted ? Theme::colours().accent : laneColour(first.lane), width);
        QPen dashed(solid.color(), width * 0.8, Qt::CustomDashLine, Qt::FlatCap);
        dashed.setDashPattern({4 / dashed.widthF(), 3 / dashed.widthF()});
        paintBundle(painter, sizes, dashed);
        paintBundle(painter, values, solid);
    }
}

void LanePainter::paintBundle(QPainter& painter, const std::vector<Route>& routes, const QPen& pen)
{
    if (routes.empty())
        return;
    const QPointF start = routes.front().start;
    const double lane = routes.front().lane;
    QPainterPath path(start);
    path.lineTo(lane + cornerRadius, start.y());
    path.quadTo(lane, start.y(), lane, start.y() + cornerRadius);
    path.lineTo(lane, routes.back().tip.y() - cornerRadius);
    for (const Route& route : routes) {
        path.moveTo(lane, route.tip.y() - cornerRadius);
        path.quadTo(lane, route.tip.y(), lane + cornerRadius, route.tip.y());
        path.lineTo(route.tip - QPointF(4, 0));
    }
    painter.strokePath(path, pen);
    drawing::fillRounded(painter, drawing::square(start, 6), 3, pen.color());
    for (const Route& route : routes)
        drawing::drawArrowHead(painter, {route.tip - QPointF(1, 0), route.tip}, pen.color());
}

void LanePainter::paintStub(QPainter& painter, const Route& route)
{
    const QColor colour = Theme::colours().error;
    const QRectF cross = drawing::square(route.start, 6);
    painter.setPen(drawing::linePen(colour));
    painter.drawLine(cross.topLeft(), cross.bottomRight());
    painter.drawLine(cross.bottomLeft(), cross.topRight());
    const QLineF line(route.start + QPointF(7, 0), route.tip);
    painter.drawLine(line.p1(), line.p2() - QPointF(4, 0));
    drawing::drawArrowHead(painter, line, colour);
}

const Link* LanePainter::linkAt(const QPointF& point) const
{
    const auto distanceTo = [&](const QPointF& topLeft, const QPointF& bottomRight) {
        const QPointF nearest(std::clamp(point.x(), topLeft.x(), bottomRight.x()),
                              std::clamp(point.y(), topLeft.y(), bottomRight.y()));
        return QLineF(point, nearest).length();
    };
    // Where links share a lane, the first wins, whose reader is the next one down.
    const Link* found = nullptr;
    double least = pointerReach;
    for (const Link* link : m_links) {
        const Route route = routeOf(*link);
        const QPointF upper(route.lane, route.start.y());
        const QPointF lower(route.lane, route.tip.y());
        const double distance =
            std::min({distanceTo(upper, route.start), distanceTo(upper, lower), distanceTo(lower, route.tip)});
        if (distance < least) {
            least = distance;
            found = link;
        }
    }
    return found;
}

} // namespace strata
