#include "editor/DiagramPainter.h"

#include "common/Theme.h"
#include "core/Text.h"

#include <QBuffer>
#include <QFontInfo>
#include <QPainter>
#include <QPainterPath>
#include <QRegularExpression>
#include <QSvgGenerator>

#include <ranges>

namespace strata {

namespace {

using Kind = Diagram::Kind;
using Row = Diagram::Row;

constexpr double margin = 8;
constexpr double frameInset = 4;
constexpr double laneWidth = 20;
constexpr double blockIndent = 10;
constexpr double columnGap = 14;
constexpr double chipHeight = 18;

QColor railColour()
{
    return blend(Theme::colours().mutedText, Theme::colours().surface, 0.5);
}

QPen linePen(const QColor& colour, double width = 1.5)
{
    return {colour, width, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin};
}

QFont weighted(QFont font, QFont::Weight weight)
{
    font.setWeight(weight);
    return font;
}

double textWidth(const QFont& font, const QString& text)
{
    return std::ceil(QFontMetricsF(font).horizontalAdvance(text));
}

QRectF cell(double left, double right, int row)
{
    return {left, 1.0 * row * DiagramPainter::rowHeight, std::max(0.0, right - left), DiagramPainter::rowHeight};
}

QRectF square(const QPointF& centre, double side)
{
    return {centre.x() - side / 2, centre.y() - side / 2, side, side};
}

void drawText(QPainter& painter, const QRectF& box, const QString& text, const QFont& font, const QColor& colour,
              Qt::Alignment alignment = Qt::AlignLeft)
{
    painter.setFont(font);
    painter.setPen(colour);
    painter.drawText(box, static_cast<int>(alignment | Qt::AlignVCenter) | Qt::TextSingleLine | Qt::TextDontClip,
                     QFontMetricsF(font).elidedText(text, Qt::ElideRight, box.width() + 0.5));
}

void fillRounded(QPainter& painter, const QRectF& box, double radius, const QColor& colour)
{
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    painter.drawRoundedRect(box, radius, radius);
}

void drawMergeSign(QPainter& painter, const QPointF& centre, const QString& merge)
{
    const auto stroke = [&](QPointF from, QPointF to) { painter.drawLine(centre + from, centre + to); };
    if (merge == "add") {
        stroke({-3.5, 0}, {3.5, 0});
        stroke({0, -3.5}, {0, 3.5});
    } else if (merge == "multiply") {
        stroke({-2.5, -2.5}, {2.5, 2.5});
        stroke({-2.5, 2.5}, {2.5, -2.5});
    } else {
        stroke({-1.8, -3}, {-1.8, 3});
        stroke({1.8, -3}, {1.8, 3});
    }
}

QString countText(std::int64_t count)
{
    return QString::fromStdString(formatCount(count));
}

} // namespace

DiagramPainter::DiagramPainter(const Diagram& diagram, int width, const QFont& font)
    : m_diagram(diagram), m_width(width), m_font(font), m_numberFont(Theme::numberFont())
{
    // Sizes in pixels mean the same on every device, so an SVG has the layout that was measured here.
    const int size = QFontInfo(font).pixelSize();
    m_font.setPixelSize(size);
    m_numberFont.setPixelSize(size);
    m_smallFont = m_font;
    m_smallFont.setPixelSize(size - 2);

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

    m_trunk = margin + 16 + frameInset * std::max(0, deepest - 1);
    m_barWidth = std::clamp((width - 340) * 0.2, 32.0, 140.0);
    m_barLeft = width - margin - 10 - frameInset * deepest - m_barWidth;
    m_countRight = m_barLeft - 10;
    m_outputRight = m_countRight - countWidth - columnGap;
    m_outputLeft = m_outputRight - outputWidth;
    m_detailLeft = std::clamp(m_outputLeft * 0.42, 156.0, 260.0);
}

QRectF DiagramPainter::rowRect(int row) const
{
    const double inset = margin + frameInset * m_diagram.rows[row].depth;
    return cell(inset, m_width - inset, row).adjusted(0, 1, 0, -1);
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
    const double inset = margin + frameInset * frame.depth;
    const QRectF box = cell(inset, m_width - inset, frame.firstRow) | cell(inset, m_width - inset, frame.lastRow);
    painter.setPen(QPen(colours.border, 1));
    painter.setBrush(blend(colours.mutedText, colours.surface, 0.045 * (1 + frame.depth % 2)));
    painter.drawRoundedRect(box.adjusted(0.5, 1.5, -0.5, -1.5), spacing::radius, spacing::radius);
}

void DiagramPainter::paintRail(QPainter& painter, const Diagram::Rail& rail) const
{
    const double top = (rail.firstRow + 0.5) * rowHeight;
    const double bottom = (rail.lastRow + 0.5) * rowHeight;
    const double trunk = laneX(rail.trunk);
    const double lane = laneX(rail.lane);
    const double bend = rowHeight * 0.8;
    QPainterPath path({trunk, top});
    path.cubicTo(trunk, top + bend * 0.7, lane, top + bend * 0.3, lane, top + bend);
    path.lineTo(lane, bottom - bend);
    path.cubicTo(lane, bottom - bend * 0.3, trunk, bottom - bend * 0.7, trunk, bottom);
    painter.strokePath(path, linePen(railColour(), 2));
}

void DiagramPainter::paintNode(QPainter& painter, int index) const
{
    const Row& row = m_diagram.rows[index];
    const Colours& colours = Theme::colours();
    const QPointF centre = nodeCentre(index);
    painter.setPen(linePen(row.faulty ? colours.error : colours.mutedText));
    painter.setBrush(colours.surface);
    switch (row.kind) {
    case Kind::Input:
    case Kind::Output: painter.drawEllipse(centre, 5, 5); break;
    case Kind::Layer: {
        const QColor colour = row.faulty ? colours.error : Theme::familyColour(row.family);
        const bool holdsWeights = row.parameters > 0 || !row.marks.empty();
        fillRounded(painter, square(centre, holdsWeights ? 14 : 10), holdsWeights ? 4 : 5, colour);
        break;
    }
    case Kind::Container: {
        painter.drawRoundedRect(square(centre, 15), 4, 4);
        const QTransform turn = QTransform::fromTranslate(centre.x(), centre.y()).rotate(row.folded ? -90 : 0);
        painter.drawPolyline(turn.map(QPolygonF({{-3, -1.5}, {0, 1.5}, {3, -1.5}})));
        break;
    }
    case Kind::Merge:
        painter.drawEllipse(centre, 7.5, 7.5);
        drawMergeSign(painter, centre, row.name);
        break;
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
    drawText(painter, cell(textLeft(row), right - margin, index), row.detail, m_smallFont, colours.error);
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
    else if (mark == Diagram::Mark::Misfit)
        colour = colours.warning;
    const QString text = markName(mark);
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

QByteArray diagramSvg(const Diagram& diagram, const QString& title, const QString& totals, const QFont& font)
{
    constexpr int width = 780;
    constexpr int titleHeight = 60;
    const int rows = static_cast<int>(diagram.rows.size());
    const QRect page(0, 0, width, titleHeight + DiagramPainter::headerHeight + (rows * DiagramPainter::rowHeight) + 12);

    QBuffer buffer;
    QSvgGenerator generator;
    generator.setOutputDevice(&buffer);
    generator.setSize(page.size());
    generator.setViewBox(page);
    generator.setResolution(96);
    // Qt writes these two into the XML as they stand.
    generator.setTitle(title.toHtmlEscaped());
    generator.setDescription(totals.toHtmlEscaped());

    QPainter painter(&generator);
    const Colours& colours = Theme::colours();
    painter.fillRect(page, colours.surface);
    QFont heading = weighted(font, QFont::DemiBold);
    heading.setPixelSize(17);
    drawText(painter, {18, 10, width - 36, 24}, title, heading, colours.text);
    heading = font;
    heading.setPixelSize(13);
    drawText(painter, {18, 34, width - 36, 20}, totals, heading, colours.mutedText);

    const DiagramPainter picture(diagram, width, font);
    painter.translate(0, titleHeight);
    picture.paintHeader(painter);
    painter.translate(0, DiagramPainter::headerHeight);
    picture.paint(painter, 0, rows - 1);
    painter.end();
    // Qt names one font, and a viewer that lacks it would fall back on one with serifs.
    const QRegularExpression family(R"((font-family="[^"]*))");
    return QString::fromUtf8(buffer.data()).replace(family, "\\1, sans-serif").toUtf8();
}

} // namespace strata
