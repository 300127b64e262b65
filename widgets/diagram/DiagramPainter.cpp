#include "diagram/DiagramPainter.h"

#include "common/Theme.h"
#include "core/Text.h"
#include "diagram/DiagramText.h"
#include "diagram/Drawing.h"
#include "diagram/LanePainter.h"

#include <QPainter>
#include <QPainterPath>

#include <algorithm>
#include <ranges>

namespace strata {

namespace {

using namespace drawing;
using Kind = Diagram::Kind;
using Row = Diagram::Row;

constexpr double margin = 8;
constexpr double frameInset = 4;
constexpr double laneWidth = 20;
constexpr double blockIndent = 10;
constexpr double columnGap = 14;
constexpr double chipHeight = 18;
/// The nearest lane of links keeps this far from the rows, which leaves room for the handle.
constexpr double handleRoom = 14;
constexpr double widestLinkLane = 9;

QRectF cell(double left, double right, int row)
{
    return {left, 1.0 * row * DiagramPainter::rowHeight, std::max(0.0, right - left), DiagramPainter::rowHeight};
}

QString countText(std::int64_t count)
{
    return QString::fromStdString(formatCount(count));
}

} // namespace

DiagramPainter::DiagramPainter(const Diagram& diagram, int width, const QFont& font)
    : m_diagram(diagram),
      m_width(width),
      m_font(inPixels(font)),
      m_smallFont(inPixels(font, -2)),
      m_numberFont(Theme::numberFont())
{
    m_numberFont.setPixelSize(m_font.pixelSize());
    m_linkLaneWidth = std::min(widestLinkLane, width * 0.16 / std::max(1, diagram.linkLanes));
    m_left = diagram.linkLanes == 0 ? handleRoom
                                    : std::round(margin + handleRoom + m_linkLaneWidth * (diagram.linkLanes - 1));

    int deepest = 0;
    double outputWidth = textWidth(m_smallFont, tr("Output"));
    const Row* longestOutput = &diagram.rows.front();
    for (const Row& row : diagram.rows) {
        deepest = std::max(deepest, row.depth);
        if (row.output.size() > longestOutput->output.size())
            longestOutput = &row;
    }
    outputWidth = std::max(outputWidth, textWidth(m_numberFont, longestOutput->output) + 4);
    const double countWidth =
        std::max(textWidth(m_smallFont, tr("Parameters")), textWidth(m_numberFont, countText(diagram.parameters)));

    m_trunk = m_left + 16 + frameInset * std::max(0, deepest - 1);
    m_barWidth = std::clamp((width - m_left - 340) * 0.2, 32.0, 140.0);
    m_barLeft = width - margin - 10 - frameInset * deepest - m_barWidth;
    m_countRight = m_barLeft - 10;
    m_outputRight = m_countRight - countWidth - columnGap;
    m_outputLeft = m_outputRight - outputWidth;
    m_detailLeft =
        m_left + std::clamp((m_outputLeft - m_left) * 0.42, m_linkLaneWidth < widestLinkLane ? 132.0 : 154.0, 252.0);
}

QRectF DiagramPainter::rowRect(int row) const
{
    const double inset = frameInset * m_diagram.rows[row].depth;
    return cell(m_left + inset, m_width - margin - inset, row).adjusted(0, 1, 0, -1);
}

QPointF DiagramPainter::nodeCentre(int row) const
{
    return {laneX(m_diagram.rows[row].lane), (row + 0.5) * rowHeight};
}

QRectF DiagramPainter::fixRect(int row) const
{
    const auto& problem = m_diagram.rows[row].problem;
    if (!problem || !problem->fix)
        return {};
    const double wanted = textWidth(m_smallFont, QString::fromStdString(problem->fix->label)) + 20;
    const double right = rowRect(row).right() - 4;
    return cell(right - std::min(wanted, m_width / 2.0), right, row).adjusted(0, 4, 0, -4);
}

double DiagramPainter::linkLaneX(int lane) const
{
    return m_left - handleRoom + 1.5 - lane * m_linkLaneWidth;
}

double DiagramPainter::laneX(int lane) const
{
    return m_trunk + lane * laneWidth;
}

double DiagramPainter::textLeft(const Row& row) const
{
    return laneX(row.lastLane) + 18 + row.depth * blockIndent;
}

void DiagramPainter::paint(QPainter& painter, int firstRow, int lastRow, const std::function<void(int)>& underlay) const
{
    painter.setRenderHint(QPainter::Antialiasing);
    const Colours& colours = Theme::colours();
    // Inner frames were closed first, and belong on top.
    for (const Diagram::Frame& frame : std::views::reverse(m_diagram.frames)) {
        if (frame.lastRow >= firstRow && frame.firstRow <= lastRow)
            paintFrame(painter, frame);
    }
    for (int row = firstRow; row <= lastRow; ++row) {
        if (m_diagram.rows[row].faulty)
            fillRounded(painter, rowRect(row), spacing::radius, blend(colours.error, colours.surface, 0.1));
        else if (m_diagram.rows[row].folded)
            paintFrame(painter, {.firstRow = row, .lastRow = row, .depth = m_diagram.rows[row].depth});
        if (underlay)
            underlay(row);
    }
    for (const Diagram::Rail& rail : m_diagram.rails) {
        if (rail.lastRow >= firstRow && rail.firstRow <= lastRow)
            paintRail(painter, rail);
    }
    LanePainter(*this, firstRow, lastRow).paint(painter);
    for (int row = firstRow; row <= lastRow; ++row) {
        paintNode(painter, row);
        if (m_diagram.rows[row].kind == Kind::Problem) {
            paintProblem(painter, row);
        } else {
            paintWords(painter, row);
            paintNumbers(painter, row);
        }
    }
}

void DiagramPainter::paintHeader(QPainter& painter) const
{
    const auto title = [&](double left, double right, const QString& text, Qt::Alignment alignment) {
        drawText(painter, {left, 0, right - left, headerHeight}, text, m_smallFont, Theme::colours().mutedText,
                 alignment);
    };
    title(textLeft({}), m_detailLeft, tr("Layer"), Qt::AlignLeft);
    title(m_detailLeft, m_outputLeft, tr("Settings"), Qt::AlignLeft);
    title(m_outputLeft, m_outputRight, tr("Output"), Qt::AlignRight);
    title(m_outputRight, m_countRight, tr("Parameters"), Qt::AlignRight);
    title(m_barLeft, m_width, tr("Share"), Qt::AlignLeft);
}

void DiagramPainter::paintFrame(QPainter& painter, const Diagram::Frame& frame) const
{
    const Colours& colours = Theme::colours();
    const QRectF box = rowRect(frame.firstRow).adjusted(0, 0, 0, (frame.lastRow - frame.firstRow) * rowHeight);
    painter.setPen(QPen(colours.border, 1));
    painter.setBrush(blend(colours.mutedText, colours.surface, 0.045 * (1 + frame.depth % 2)));
    painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), spacing::radius, spacing::radius);
}

void DiagramPainter::paintRail(QPainter& painter, const Diagram::Rail& rail) const
{
    const double top = (rail.firstRow + 0.5) * rowHeight;
    const double bottom = (rail.lastRow + 0.5) * rowHeight;
    const double first = laneX(rail.firstLane);
    const double lane = laneX(rail.lane);
    const double last = laneX(rail.lastLane);
    const double bend = rowHeight * 0.8;
    QPainterPath path({first, top});
    if (rail.firstLane != rail.lane)
        path.cubicTo(first, top + bend * 0.7, lane, top + bend * 0.3, lane, top + bend);
    path.lineTo(lane, rail.lastLane == rail.lane ? bottom : bottom - bend);
    if (rail.lastLane != rail.lane)
        path.cubicTo(lane, bottom - bend * 0.3, last, bottom - bend * 0.7, last, bottom);
    painter.strokePath(path, linePen(railColour(), 2));
}

void DiagramPainter::paintNode(QPainter& painter, int index) const
{
    const Row& row = m_diagram.rows[index];
    const Colours& colours = Theme::colours();
    const QPointF centre = nodeCentre(index);
    painter.setPen(linePen(row.faulty ? colours.error : colours.mutedText));
    painter.setBrush(colours.surface);
    switch (row.kind == Kind::Layer && !row.merge.isEmpty() ? Kind::Merge : row.kind) {
    case Kind::Input:
    case Kind::Output: painter.drawEllipse(centre, 5, 5); break;
    case Kind::Layer: {
        const QColor colour = row.faulty ? colours.error : Theme::familyColour(row.family);
        const bool holdsWeights =
            row.parameters > 0 || std::ssize(row.marks) > std::ranges::count(row.marks, Diagram::Mark::Unread);
        fillRounded(painter, square(centre, holdsWeights ? 14 : 10), holdsWeights ? 4 : 5, colour);
        break;
    }
    case Kind::Container: {
        painter.drawRoundedRect(square(centre, 15), 4, 4);
        const QTransform turn = QTransform::fromTranslate(centre.x(), centre.y()).rotate(row.folded ? -90 : 0);
        painter.drawPolyline(turn.map(QPolygonF({{-3, -1.5}, {0, 1.5}, {3, -1.5}})));
        break;
    }
    case Kind::Merge: drawMergeSign(painter, centre, row.merge); break;
    case Kind::Empty:
        painter.setPen(linePen(railColour()));
        painter.drawEllipse(centre, 3, 3);
        break;
    case Kind::Problem: break;
    }
}

void DiagramPainter::paintProblem(QPainter& painter, int index) const
{
    const Row& row = m_diagram.rows[index];
    const Colours& colours = Theme::colours();
    const QRectF button = fixRect(index);
    const double right = button.isEmpty() ? rowRect(index).right() : button.left();
    drawTwoLines(painter, cell(textLeft(row), right - margin, index), row.detail, m_smallFont, colours.error);
    if (button.isEmpty())
        return;
    painter.setPen(QPen(colours.error, 1));
    painter.setBrush(colours.surface);
    painter.drawRoundedRect(button.adjusted(0.5, 0.5, -0.5, -0.5), 5, 5);
    drawText(painter, button, QString::fromStdString(row.problem->fix->label), m_smallFont, colours.text,
             Qt::AlignHCenter);
}

double DiagramPainter::paintMark(QPainter& painter, Diagram::Mark mark, double right, int index) const
{
    const Colours& colours = Theme::colours();
    QColor colour = colours.success;
    if (mark == Diagram::Mark::Frozen)
        colour = colours.accent;
    else if (mark == Diagram::Mark::Shared)
        colour = Theme::familyColour(LayerFamily::Dense);
    else if (mark == Diagram::Mark::Misfit || mark == Diagram::Mark::Unread)
        colour = colours.warning;
    const QString text = DiagramText::mark(mark);
    constexpr double inset = (rowHeight - chipHeight) / 2;
    const QRectF box = cell(right - textWidth(m_smallFont, text) - 12, right, index).adjusted(0, inset, 0, -inset);
    fillRounded(painter, box, chipHeight / 2, blend(colour, colours.surface, 0.16));
    drawText(painter, box, text, m_smallFont, blend(colour, colours.text, 0.8), Qt::AlignHCenter);
    return box.left();
}

void DiagramPainter::paintWords(QPainter& painter, int index) const
{
    const Row& row = m_diagram.rows[index];
    const Colours& colours = Theme::colours();
    double right = m_outputLeft - spacing::tight;
    for (const Diagram::Mark mark : std::views::reverse(row.marks))
        right = paintMark(painter, mark, right, index) - spacing::tight;

    const bool named = row.kind == Kind::Layer || row.kind == Kind::Container;
    const QFont nameFont = weighted(m_font, row.kind == Kind::Container ? QFont::DemiBold : QFont::Normal);
    const double left = textLeft(row);
    drawText(painter, cell(left, right, index), row.name, nameFont, named ? colours.text : colours.mutedText);
    const double detailLeft = named ? std::max(m_detailLeft, left + textWidth(nameFont, row.name) + margin) : left;
    drawText(painter, cell(detailLeft, right, index), row.detail, m_font, colours.mutedText);
}

void DiagramPainter::paintNumbers(QPainter& painter, int index) const
{
    const Row& row = m_diagram.rows[index];
    const Colours& colours = Theme::colours();
    drawText(painter, cell(0, m_outputRight, index), row.output, m_numberFont, colours.text, Qt::AlignRight);
    if (row.parameters == 0 || m_diagram.parameters == 0)
        return;
    // The rows inside an open container add up to it, so its own figures stand back.
    const bool isSum = row.kind == Kind::Container && !row.folded;
    drawText(painter, cell(0, m_countRight, index), countText(row.parameters), m_numberFont,
             isSum ? colours.mutedText : colours.text, Qt::AlignRight);
    QRectF bar(m_barLeft, (index + 0.5) * rowHeight - 3, m_barWidth, 6);
    fillRounded(painter, bar, 3, blend(colours.mutedText, colours.surface, 0.14));
    bar.setWidth(std::max(2.0, m_barWidth * static_cast<double>(row.parameters) / m_diagram.parameters));
    fillRounded(painter, bar, 3, isSum ? railColour() : Theme::familyColour(row.family));
}

} // namespace strata
