#include "monitor/RateChart.h"

#include "charts/Annotations.h"
#include "common/Numbers.h"
#include "common/Theme.h"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>

namespace strata {

RateChart::RateChart(QWidget* parent) : QWidget(parent)
{
    setFocusPolicy(Qt::TabFocus);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setAccessibleName(tr("Loss against learning rate"));
    setAccessibleDescription(tr("The left and right arrows choose another rate."));
    const RateRange range;
    m_chart = {.xAxis = {tr("Learning rate")},
               .yAxis = {tr("Loss")},
               .logarithmicX = true,
               .chosenX = Interval{range.lowest, range.highest}};
    setPoints({});
}

void RateChart::setPoints(const std::vector<RatePoint>& points)
{
    ChartLine curve{.style = {.label = tr("Loss"), .kind = LineStyle::Kind::Noisy}};
    Extremes losses;
    for (const RatePoint& point : points) {
        curve.raw.append({point.rate, point.loss});
        curve.smoothed.append({point.rate, point.smoothed});
        // The explosion at the end would flatten all before it.
        losses.add(std::min(point.loss, 1.3 * points.front().smoothed));
    }
    m_chart.lines = {std::move(curve)};
    m_chart.chosenY = fittingRange(losses, false);
    update();
}

void RateChart::mark(std::optional<double> rate)
{
    m_chart.markers.clear();
    if (const std::vector<ChartPoint>& points = line().raw.points(); rate && !points.empty()) {
        const double round = QString::number(std::clamp(*rate, points.front().x, points.back().x), 'g', 1).toDouble();
        m_chart.markers.push_back({.x = round, .label = formatMeasure(round), .colour = 1});
    }
    update();
    emit markChanged();
}

std::optional<double> RateChart::marked() const
{
    return m_chart.markers.empty() ? std::nullopt : std::optional(m_chart.markers.front().x);
}

void RateChart::paintFigure(QPaintDevice& device, QSize size) const
{
    paintChartAsFigure(m_chart, device, size);
}

FigureData RateChart::figureData() const
{
    FigureData table{.header = {m_chart.xAxis.title, m_chart.yAxis.title, tr("Smoothed")}};
    for (std::size_t index = 0; index < line().raw.points().size(); ++index) {
        const auto [rate, loss] = line().raw.points()[index];
        table.rows.push_back({.numbers = {rate, loss, line().smoothed.points()[index].y}});
    }
    return table;
}

void RateChart::paintEvent(QPaintEvent*)
{
    m_plot.draw(m_chart, *this, rect(), [this](QPainter& painter) {
        painter.setPen(hasFocus() ? Theme::colours().accent : Theme::colours().surface);
        painter.setBrush(Theme::colours().surface);
        painter.drawRect(rect().adjusted(0, 0, -1, -1));
    });
}

void RateChart::mousePressEvent(QMouseEvent* event)
{
    mouseMoveEvent(event);
}

void RateChart::mouseMoveEvent(QMouseEvent* event)
{
    if (event->buttons().testFlag(Qt::LeftButton))
        mark(m_plot.valueAt(event->position()).x);
}

void RateChart::keyPressEvent(QKeyEvent* event)
{
    constexpr double factor = 1.6; // Enough to change the first digit.
    if (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right)
        mark(marked().value_or(0.001) * (event->key() == Qt::Key_Left ? 1 / factor : factor));
    else
        QWidget::keyPressEvent(event);
}

} // namespace strata
