#include "charts/ScatterChart.h"

#include "charts/Annotations.h"
#include "common/Theme.h"

#include <QMouseEvent>
#include <QPainter>

namespace strata {
namespace {

constexpr int grey = 7;
constexpr double widestLinearRatio = 20;
constexpr double reach = 30;

} // namespace

ScatterChart::ScatterChart(QWidget* parent) : QWidget(parent)
{
    setFocusPolicy(Qt::TabFocus);
    setMouseTracking(true);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setAccessibleDescription(tr("The left and right arrows read the points off."));
}

void ScatterChart::setPoints(const ChartAxis& xAxis, const ChartAxis& yAxis, std::vector<ScatterPoint> points)
{
    m_points = std::move(points);
    std::ranges::stable_sort(m_points, {}, [](const ScatterPoint& point) { return point.place.x; });
    m_chart = {.xAxis = xAxis, .yAxis = yAxis};
    m_chart.lines.push_back({.style = {.label = tr("Pareto front"), .colour = grey, .kind = LineStyle::Kind::Dashed}});
    Extremes across;
    for (const ScatterPoint& point : m_points) {
        across.add(point.place.x);
        ChartLine dot{.style = {.label = point.label, .colour = point.colour, .kind = LineStyle::Kind::Points}};
        dot.raw.append(point.place);
        if (point.leads) {
            dot.best = point.place;
            m_chart.lines.front().raw.append(point.place);
        }
        m_chart.lines.push_back(std::move(dot));
    }
    m_chart.logarithmicX = across.hasFinite() && across.low > 0 && across.high > widestLinearRatio * across.low;
    m_chart.chosenX = fittingRange(across, m_chart.logarithmicX);
    m_read = -1;
    update();
}

void ScatterChart::paintFigure(QPaintDevice& device, QSize size) const
{
    paintChartAsFigure(m_chart, device, size);
}

FigureData ScatterChart::figureData() const
{
    FigureData table{.header = {tr("Point"), m_chart.xAxis.title, m_chart.yAxis.title, tr("On the Pareto front")}};
    for (const ScatterPoint& point : m_points)
        table.rows.push_back({{point.label}, {point.place.x, point.place.y, point.leads ? 1.0 : 0.0}});
    return table;
}

void ScatterChart::paintEvent(QPaintEvent*)
{
    QPixmap picture(size() * devicePixelRatioF());
    picture.setDevicePixelRatio(devicePixelRatioF());
    picture.fill(Theme::colours().surface);
    paintChart(m_chart, m_plot, picture, size());

    QPainter painter(this);
    painter.drawPixmap(rect(), picture);
    if (hasFocus()) {
        painter.setPen(Theme::colours().accent);
        painter.drawRect(rect().adjusted(0, 0, -1, -1));
    }
    if (m_read >= 0) {
        const ChartPoint place = m_points[m_read].place;
        const Readout readout{.x = place.x,
                              .heading = m_chart.xAxis.title + ' ' + m_chart.xAxis.text(place.x),
                              .rows = {{m_chart.lines[m_read + 1].style, place, m_chart.yAxis.text(place.y)}}};
        paintReadout(painter, readout, m_plot, rect());
    }
}

void ScatterChart::mouseMoveEvent(QMouseEvent* event)
{
    const auto distance = [&](const ScatterPoint& point) {
        return QLineF(m_plot.pixelOf(point.place), event->position()).length();
    };
    const auto nearest = std::ranges::min_element(m_points, {}, distance);
    read(nearest != m_points.end() && distance(*nearest) < reach ? static_cast<int>(nearest - m_points.begin()) : -1);
}

void ScatterChart::keyPressEvent(QKeyEvent* event)
{
    if (m_points.empty() || (event->key() != Qt::Key_Left && event->key() != Qt::Key_Right))
        QWidget::keyPressEvent(event);
    else
        read(std::clamp(m_read + (event->key() == Qt::Key_Left ? -1 : 1), 0, static_cast<int>(m_points.size()) - 1));
}

void ScatterChart::leaveEvent(QEvent*)
{
    read(-1);
}

void ScatterChart::read(int point)
{
    if (std::exchange(m_read, point) != point)
        update();
}

} // namespace strata
