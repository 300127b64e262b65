#include "charts/Annotations.h"

#include "common/Theme.h"

#include <QCoreApplication>
#include <QPainter>

#include <cmath>

namespace strata {
namespace {

constexpr int swatchWidth = 14;
constexpr int labelIndent = swatchWidth + 6;

void paintSwatch(QPainter& painter, const QRect& row, LineStyle::Kind kind, const QColor& colour)
{
    const QPointF centre(row.left() + swatchWidth / 2.0, QRectF(row).center().y());
    const QPointF half(swatchWidth / 2.0, 0);
    painter.setPen(QPen(colour, 2, kind == LineStyle::Kind::Dashed ? Qt::DotLine : Qt::SolidLine));
    painter.setBrush(colour);
    if (kind == LineStyle::Kind::Points || kind == LineStyle::Kind::Cloud) {
        painter.drawEllipse(centre, 3, 3);
        return;
    }
    painter.drawLine(centre - half, centre + half);
    if (kind == LineStyle::Kind::Dotted)
        painter.drawEllipse(centre, 2, 2);
}

void paintCursor(QPainter& painter, const Readout& readout, const Plot& plot)
{
    const QRect area = plot.area();
    const double at = plot.pixelOf({readout.x, 1}).x();
    painter.setPen(QPen(Theme::colours().mutedText, 0.7));
    if (at >= area.left() - 1 && at <= area.right() + 1)
        painter.drawLine(QPointF(at, area.top()), QPointF(at, area.bottom()));
    painter.setPen(QPen(Theme::colours().surface, 1.5));
    for (const Readout::Row& row : readout.rows) {
        const QPointF pixel = plot.pixelOf(row.point);
        painter.setBrush(Theme::seriesColour(row.style.colour));
        if (std::isfinite(row.point.y) && QRectF(area).contains(pixel))
            painter.drawEllipse(pixel, 4.5, 4.5);
    }
}

using LegendLines = std::vector<const ChartLine*>;

LegendLines legendLines(const Chart& chart, bool hiddenToo)
{
    LegendLines lines;
    for (const ChartLine& line : chart.lines) {
        if (line.visible || hiddenToo)
            lines.push_back(&line);
    }
    return lines;
}

std::vector<QRect> layOut(const LegendLines& lines, int width)
{
    std::vector<QRect> layout;
    const QFontMetrics metrics(chartFont());
    QRect entry(0, 0, 0, metrics.height() + spacing::tight);
    for (const ChartLine* line : lines) {
        entry.moveLeft(layout.empty() ? spacing::normal : entry.right() + spacing::wide);
        entry.setWidth(labelIndent + metrics.horizontalAdvance(line->style.label) + 2);
        if (entry.right() > width && !layout.empty())
            entry.moveTo(spacing::normal, entry.bottom() + 1);
        layout.push_back(entry);
    }
    return layout;
}

/// Drops the rows that reach below `height`, and one more to say so in.
std::vector<QRect> cutTo(int height, std::vector<QRect> layout)
{
    if (!layout.empty() && layout.back().bottom() > height)
        std::erase_if(layout, [&](const QRect& box) { return box.top() > 0 && box.bottom() + box.height() > height; });
    return layout;
}

void paintLegend(QPainter& painter, const LegendLines& lines, const std::vector<QRect>& layout)
{
    const Colours& colours = Theme::colours();
    painter.setRenderHint(QPainter::Antialiasing);
    for (std::size_t index = 0; index < layout.size(); ++index) {
        const ChartLine& line = *lines[index];
        paintSwatch(painter, layout[index], line.style.kind,
                    line.visible ? Theme::seriesColour(line.style.colour) : colours.border);
        QFont font = chartFont();
        font.setStrikeOut(!line.visible);
        painter.setFont(font);
        painter.setPen(line.visible ? colours.text : colours.mutedText);
        painter.drawText(layout[index].adjusted(labelIndent, 0, 0, 0), Qt::AlignVCenter, line.style.label);
    }
}

void paintAll(const Chart& chart, const LegendLines& lines, const std::vector<QRect>& layout, Plot& plot,
              QPaintDevice& device, QSize size, Plot::Layers layers)
{
    const QRect whole({0, 0}, size);
    const bool cut = !layout.empty() && layout.size() < lines.size();
    const QRect lastRow = layout.empty() ? QRect() : layout.back().translated(0, cut ? layout.back().height() : 0);
    const auto paintGround = [&](QPainter& painter) {
        painter.fillRect(whole, Theme::colours().surface);
        paintLegend(painter, lines, layout);
        if (cut) {
            painter.setFont(chartFont());
            painter.setPen(Theme::colours().mutedText);
            painter.drawText(QRect(spacing::normal, lastRow.top(), size.width(), lastRow.height()), Qt::AlignVCenter,
                             QCoreApplication::translate("Legend", "and %1 more").arg(lines.size() - layout.size()));
        }
    };
    plot.draw(chart, device, whole.adjusted(0, std::max(lastRow.bottom(), 0), 0, 0), paintGround, layers);
}

} // namespace

std::vector<QRect> legendLayout(const Chart& chart, int width)
{
    return chart.lines.size() < 2 ? std::vector<QRect>() : layOut(legendLines(chart, true), width);
}

std::vector<QRect> paintChart(const Chart& chart, Plot& plot, QPaintDevice& device, QSize size, Plot::Layers layers)
{
    std::vector<QRect> layout = cutTo(size.height() * 3 / 10, legendLayout(chart, size.width()));
    paintAll(chart, legendLines(chart, true), layout, plot, device, size, layers);
    return layout;
}

void paintChartAsFigure(const Chart& chart, QPaintDevice& device, QSize size)
{
    const LegendLines lines = legendLines(chart, false);
    Plot plot;
    paintAll(chart, lines, cutTo(size.height() * 3 / 5, layOut(lines, size.width())), plot, device, size,
             Plot::Layers::All);
}

Readout readoutAt(const Chart& chart, double x)
{
    Readout readout{.x = Extremes::none};
    for (const ChartLine& line : chart.lines) {
        if (!line.visible || line.raw.empty())
            continue;
        const double nearest = line.raw.points()[line.raw.nearest(x)].x;
        if (std::abs(nearest - x) < std::abs(readout.x - x))
            readout.x = nearest;
    }
    readout.heading = chart.xAxis.title + ' ' + chart.xAxis.text(readout.x);

    for (const ChartLine& line : chart.lines) {
        if (!line.visible || line.raw.empty())
            continue;
        const std::size_t index = line.raw.nearest(readout.x);
        const ChartPoint measured = line.raw.points()[index];
        const std::size_t near =
            line.smoothed.empty() || !std::isfinite(measured.y) ? index : line.smoothed.nearest(measured.x);
        Readout::Row row{
            line.style, {measured.x, line.shown().points()[near].y}, chart.yAxis.text(line.raw.points()[index].y)};
        if (row.point.x != readout.x)
            row.remark = QCoreApplication::translate("Readout", "at %1").arg(chart.xAxis.text(row.point.x));
        else if (!line.smoothed.empty() && std::isfinite(row.point.y))
            row.remark = QCoreApplication::translate("Readout", "smoothed %1").arg(chart.yAxis.text(row.point.y));
        else if (!line.bandHigh.empty())
            row.remark = "± " + chart.yAxis.text(line.bandHigh.points()[near].y - row.point.y, 2);
        readout.rows.push_back(row);
    }
    return readout;
}

void paintReadout(QPainter& painter, const Readout& readout, const Plot& plot, const QRect& bounds)
{
    if (readout.rows.empty())
        return;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(chartFont());
    paintCursor(painter, readout, plot);

    const QFontMetrics metrics = painter.fontMetrics();
    int labels = metrics.horizontalAdvance(readout.heading) - labelIndent;
    int values = 0;
    int remarks = 0;
    for (const Readout::Row& row : readout.rows) {
        labels = std::max(labels, metrics.horizontalAdvance(row.style.label));
        values = std::max(values, spacing::wide + metrics.horizontalAdvance(row.value));
        if (!row.remark.isEmpty())
            remarks = std::max(remarks, spacing::normal + metrics.horizontalAdvance(row.remark));
    }
    const int rowHeight = metrics.height() + 2;
    QRect box(0, plot.area().top(), labelIndent + labels + values + remarks + 2 * spacing::normal,
              rowHeight * static_cast<int>(readout.rows.size() + 1) + spacing::wide);
    box.moveTop(std::max(std::min(box.top(), bounds.bottom() - box.height()), bounds.top()));
    const int cursor = qRound(std::clamp<double>(plot.pixelOf({readout.x, 1}).x(), bounds.left(), bounds.right()));
    const int left = cursor > bounds.center().x() ? cursor - spacing::wide - box.width() : cursor + spacing::wide;
    box.moveLeft(std::max(std::min(left, bounds.right() - box.width()), bounds.left()));

    const Colours& colours = Theme::colours();
    painter.setPen(colours.border);
    painter.setBrush(colours.surface);
    painter.drawRoundedRect(QRectF(box).translated(0.5, 0.5), spacing::radius, spacing::radius);

    QRect line(box.left() + spacing::normal, box.top() + spacing::wide / 2, box.width() - 2 * spacing::normal,
               rowHeight);
    painter.setPen(colours.mutedText);
    painter.drawText(line, Qt::AlignVCenter, readout.heading);
    for (const Readout::Row& row : readout.rows) {
        line.translate(0, rowHeight);
        paintSwatch(painter, line, row.style.kind, Theme::seriesColour(row.style.colour));
        painter.setPen(colours.text);
        painter.drawText(line.adjusted(labelIndent, 0, 0, 0), Qt::AlignVCenter, row.style.label);
        painter.drawText(line.adjusted(0, 0, -remarks, 0), Qt::AlignVCenter | Qt::AlignRight, row.value);
        painter.setPen(colours.mutedText);
        painter.drawText(line, Qt::AlignVCenter | Qt::AlignRight, row.remark);
    }
}

} // namespace strata
