#include "snapshots/HistogramChart.h"

#include "common/Numbers.h"
#include "common/Theme.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

constexpr int barsWidth = 44;
constexpr int cellColour = 0;
constexpr int markColour = 1;

/// Calls `paint(top, height, share)` for each bin that holds anything, with its count as a share of the fullest.
template <typename Paint>
void forEachBin(const Histogram& histogram, const Plot& plot, Paint paint)
{
    const double fullest = std::ranges::max(histogram.counts);
    const QRect area = plot.area();
    const auto pixelOf = [&](int edge) {
        return qRound(std::clamp(plot.pixelOf({0, histogram.edge(edge)}).y(), area.top() - 2.0, area.bottom() + 2.0));
    };
    for (int bin = 0; bin < std::ssize(histogram.counts); ++bin) {
        if (histogram.counts[bin] > 0)
            paint(pixelOf(bin + 1), std::max(pixelOf(bin) - pixelOf(bin + 1), 1), histogram.counts[bin] / fullest);
    }
}

} // namespace

HistogramChart::HistogramChart(QWidget* parent) : QWidget(parent)
{
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void HistogramChart::setColumns(const QString& valueTitle, std::vector<Column> columns, std::int64_t markedStep)
{
    m_columns = std::move(columns);
    std::erase_if(m_columns, [](const Column& column) { return column.histogram.counts.empty(); });
    m_markedStep = markedStep;
    const double lastStep = m_columns.empty() ? 1 : static_cast<double>(m_columns.back().step);
    m_chart = {.xAxis = {tr("Step"), ChartAxis::Format::Whole},
               .yAxis = {valueTitle},
               .chosenX = Interval{0, std::max(lastStep, 1.0)},
               .chosenY = valueRange()};
    if (static_cast<double>(markedStep) < lastStep)
        m_chart.markers.push_back({.x = static_cast<double>(markedStep), .colour = markColour});
    update();
}

const HistogramChart::Column* HistogramChart::columnAt(double step) const
{
    const auto found = std::ranges::lower_bound(m_columns, step, {},
                                                [](const Column& column) { return static_cast<double>(column.step); });
    return found == m_columns.end() ? nullptr : &*found;
}

/// The first gradients can be a hundred times the later ones. So the first tenth of the run counts only when marked.
Interval HistogramChart::valueRange() const
{
    Extremes values;
    for (const Column& column : m_columns) {
        if (column.step == m_markedStep || 10 * column.step >= m_columns.back().step) {
            values.add(column.histogram.low());
            values.add(column.histogram.high());
        }
    }
    return fittingRange(values, false);
}

void HistogramChart::draw(Plot& plot, QPaintDevice& device, QSize size) const
{
    // The cells go under the grid, but where they lie is known only once the axes have been drawn.
    const QRect bounds(QPoint(), size - QSize(barsWidth, 0));
    QImage rehearsal(1, 1, QImage::Format_RGB32);
    plot.draw(m_chart, rehearsal, bounds, [](QPainter&) {});

    plot.draw(m_chart, device, bounds, [&](QPainter& painter) {
        const QColor ground = Theme::colours().surface;
        const QRect area = plot.area();
        painter.fillRect(QRect(QPoint(), size), ground);
        painter.setClipRect(QRect(area.topLeft(), QPoint(size.width(), area.bottom())));
        int left = area.left();
        for (const Column& column : m_columns) {
            const int right = qRound(plot.pixelOf({static_cast<double>(column.step), 0}).x());
            forEachBin(column.histogram, plot, [&](int top, int height, double share) {
                painter.fillRect(left, top, right - left, height,
                                 blend(Theme::seriesColour(cellColour), ground, std::sqrt(share)));
            });
            left = right;
        }
        if (const Column* marked = columnAt(static_cast<double>(m_markedStep))) {
            forEachBin(marked->histogram, plot, [&](int top, int height, double share) {
                painter.fillRect(area.right() + spacing::normal, top, std::max(qRound(share * barsWidth), 1), height,
                                 Theme::seriesColour(markColour));
            });
        }
    });
}

void HistogramChart::paintFigure(QPaintDevice& device, QSize size) const
{
    Plot plot;
    draw(plot, device, size);
}

FigureData HistogramChart::figureData() const
{
    FigureData table{.header = {tr("Step"), tr("From"), tr("To"), tr("Count")}};
    std::vector<double>& numbers = table.rows.emplace_back().numbers;
    for (const auto& [step, histogram] : m_columns) {
        for (int bin = 0; bin < std::ssize(histogram.counts); ++bin) {
            numbers.insert(numbers.end(), {static_cast<double>(step), histogram.edge(bin), histogram.edge(bin + 1),
                                           static_cast<double>(histogram.counts[bin])});
        }
    }
    return table;
}

bool HistogramChart::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const bool onBars = help->x() > m_plot.area().right();
    if (const Column* column = columnAt(onBars ? static_cast<double>(m_markedStep) : m_plot.valueAt(help->pos()).x)) {
        const Histogram& values = column->histogram;
        QToolTip::showText(help->globalPos(),
                           tr("Step %1\nMean %2, deviation %3\nFrom %4 to %5")
                               .arg(formatMeasure(static_cast<double>(column->step), 1), formatMeasure(values.mean, 3),
                                    formatMeasure(values.deviation, 3), formatMeasure(values.least, 3),
                                    formatMeasure(values.greatest, 3)),
                           this);
    }
    return true;
}

void HistogramChart::paintEvent(QPaintEvent*)
{
    draw(m_plot, *this, size());
}

} // namespace strata
