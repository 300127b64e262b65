#include "charts/LineChart.h"

#include "charts/Annotations.h"
#include "common/Theme.h"

#include <QMouseEvent>
#include <QPainter>

#include <cmath>

namespace strata {
namespace {

constexpr double zoomStep = 1.25;

/// False where doubles could no longer tell one pixel from the next, or an axis could not place its ticks.
bool drawable(Interval range)
{
    const double size = std::max(std::abs(range.low), std::abs(range.high));
    return size < 1e100 && range.length() > std::max(1e-7 * size, 1e-100);
}

} // namespace

LineChart::LineChart(QWidget* parent) : QWidget(parent)
{
    setAttribute(Qt::WA_OpaquePaintEvent);
    setFocusPolicy(Qt::TabFocus);
    setMouseTracking(true);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setAccessibleDescription(tr("Plus and minus zoom, the arrows pan, Shift with an arrow reads values, "
                                "the digits hide and show lines, and 0 shows everything."));
    connect(&Theme::instance(), &Theme::changed, this, &LineChart::invalidate);
}

void LineChart::setAxes(const ChartAxis& xAxis, const ChartAxis& yAxis)
{
    m_chart.xAxis = xAxis;
    m_chart.yAxis = yAxis;
    invalidate();
}

int LineChart::addLine(const LineStyle& style)
{
    m_chart.lines.push_back({.style = style, .smoother = Smoother(m_smoothing)});
    invalidate();
    return static_cast<int>(m_chart.lines.size()) - 1;
}

void LineChart::extend(int line, std::span<const ChartPoint> points)
{
    if (points.empty())
        return;
    ChartLine& target = m_chart.lines[line];
    const double end = target.raw.empty() ? points.front().x : target.shown().points().back().x;
    for (const ChartPoint point : points) {
        target.raw.append(point);
        if (m_smoothing > 0 && target.style.kind == LineStyle::Kind::Noisy)
            target.smoothed.append(target.smoother.next(point));
    }
    if (target.style.kind == LineStyle::Kind::Dashed)
        invalidate();
    else
        updatePart(m_picture.invalidateTail(m_chart, target, end));
}

void LineChart::setLines(std::vector<ChartLine> lines)
{
    for (ChartLine& line : lines) {
        const ChartLine* before = m_chart.find(line.style.label);
        line.visible = before == nullptr || before->visible || lines.size() == 1;
    }
    m_chart.lines = std::move(lines);
    invalidate();
}

void LineChart::setMarkers(std::vector<ChartMarker> markers)
{
    const std::vector<ChartMarker> before = std::exchange(m_chart.markers, std::move(markers));
    if (before.size() != m_chart.markers.size()) {
        invalidate();
        return;
    }
    for (std::size_t at = 0; at < before.size(); ++at) {
        const ChartMarker& now = m_chart.markers[at];
        if (now == before[at])
            continue;
        const auto [low, high] = std::minmax(before[at].x, now.x);
        // A label can push others aside.
        if (now.label.isEmpty() && before[at].label.isEmpty())
            updatePart(m_picture.invalidate(m_chart, {low, high}));
        else
            invalidate();
    }
}

void LineChart::clear()
{
    m_chart.lines.clear();
    m_chart.markers.clear();
    resetView();
}

void LineChart::setSmoothing(double decay)
{
    m_smoothing = decay;
    for (ChartLine& line : m_chart.lines) {
        line.smoothed = {};
        line.smoother = Smoother(decay);
        if (decay == 0 || line.style.kind != LineStyle::Kind::Noisy)
            continue;
        for (const ChartPoint point : line.raw.points())
            line.smoothed.append(line.smoother.next(point));
    }
    invalidate();
}

void LineChart::setLogarithmic(bool logarithmic)
{
    m_chart.logarithmic = logarithmic;
    m_chart.chosenY.reset();
    emit zoomedChanged(m_chart.chosenX.has_value());
    invalidate();
}

void LineChart::setGrowing(bool growing)
{
    if (std::exchange(m_chart.growing, growing) != growing)
        invalidate();
}

void LineChart::resetView()
{
    m_chart.chosenX.reset();
    m_chart.chosenY.reset();
    emit zoomedChanged(false);
    invalidate();
}

void LineChart::invalidate()
{
    m_picture.invalidate();
    update();
}

void LineChart::updatePart(std::optional<QRect> part)
{
    // The readout may tell of the new points from anywhere.
    update(part && !m_readoutPixel ? *part : rect());
}

const QPixmap& LineChart::redraw()
{
    return m_picture.refresh(m_chart, size(), devicePixelRatioF());
}

void LineChart::paintFigure(QPaintDevice& device, QSize size) const
{
    paintChartAsFigure(m_chart, device, size);
}

FigureData LineChart::figureData() const
{
    const bool smoothed = std::ranges::any_of(m_chart.lines, [](const auto& line) { return !line.smoothed.empty(); });
    const bool banded = std::ranges::any_of(m_chart.lines, [](const auto& line) { return !line.bandHigh.empty(); });
    FigureData table{.header = {tr("Line"), m_chart.xAxis.title, m_chart.yAxis.title}};
    if (smoothed)
        table.header << tr("Smoothed");
    if (banded)
        table.header << tr("Deviation");
    for (const ChartLine& line : m_chart.lines) {
        if (!line.visible)
            continue;
        std::vector<double>& numbers = table.rows.emplace_back(FigureData::Rows{{line.style.label}}).numbers;
        numbers.reserve(line.raw.points().size() * (table.header.size() - 1));
        for (std::size_t at = 0; at < line.raw.points().size(); ++at) {
            const std::size_t near = line.smoothed.empty() ? at : line.smoothed.nearest(line.raw.points()[at].x);
            const double shown = line.shown().points()[near].y;
            numbers.insert(numbers.end(), {line.raw.points()[at].x, line.raw.points()[at].y});
            if (smoothed)
                numbers.push_back(shown);
            if (banded)
                numbers.push_back(line.bandHigh.empty() ? 0 : line.bandHigh.points()[near].y - shown);
        }
    }
    return table;
}

void LineChart::paintEvent(QPaintEvent*)
{
    const QPixmap& picture = redraw();
    QPainter painter(this);
    painter.drawPixmap(rect(), picture);
    if (m_chart.lines.empty()) {
        painter.fillRect(rect(), Theme::colours().surface);
        painter.setPen(Theme::colours().mutedText);
        painter.drawText(rect(), Qt::AlignCenter, tr("No values yet"));
    }
    if (hasFocus()) {
        painter.setPen(Theme::colours().accent);
        painter.drawRect(rect().adjusted(0, 0, -1, -1));
    }
    if (m_readoutPixel)
        paintReadout(painter, readoutAt(m_chart, plot().valueAt({*m_readoutPixel, 0}).x), plot(), rect());
}

void LineChart::toggleLine(int line)
{
    if (line >= std::ssize(m_picture.legend()))
        return;
    m_chart.lines[line].visible = !m_chart.lines[line].visible;
    invalidate();
}

void LineChart::viewAcross(double left, double right)
{
    const Interval range{plot().valueAt({left, 0}).x, plot().valueAt({right, 0}).x};
    if (!drawable(range))
        return;
    m_chart.chosenX = range;
    emit zoomedChanged(true);
    invalidate();
}

void LineChart::viewUpward(double bottom, double top)
{
    const Interval range{plot().valueAt({0, bottom}).y, plot().valueAt({0, top}).y};
    if (!drawable(range) || (m_chart.logarithmic && range.low < 1e-100))
        return;
    m_chart.chosenY = range;
    emit zoomedChanged(true);
    invalidate();
}

void LineChart::zoom(Qt::Orientation orientation, double factor, QPointF centre)
{
    redraw();
    const QPointF low = centre + (plot().area().bottomLeft() - centre) / factor;
    const QPointF high = centre + (plot().area().topRight() + QPoint(1, -1) - centre) / factor;
    if (orientation == Qt::Horizontal)
        viewAcross(low.x(), high.x());
    else
        viewUpward(low.y(), high.y());
}

void LineChart::pan(QPointF pixels)
{
    redraw();
    const QRect area = plot().area();
    viewAcross(area.left() - pixels.x(), area.left() + area.width() - pixels.x());
    // An axis that still fits the data goes on doing so.
    if (m_chart.chosenY)
        viewUpward(area.bottom() - pixels.y(), area.bottom() - area.height() - pixels.y());
}

void LineChart::moveReadout(int pixels)
{
    const QRect area = plot().area();
    m_readoutPixel = qBound<double>(area.left(), m_readoutPixel.value_or(area.center().x()) + pixels, area.right());
    update();
}

void LineChart::mousePressEvent(QMouseEvent* event)
{
    if (event->button() != Qt::LeftButton)
        return;
    redraw();
    const std::vector<QRect>& legend = m_picture.legend();
    const auto entry = std::ranges::find_if(legend, [&](const QRect& box) { return box.contains(event->pos()); });
    if (entry != legend.end()) {
        toggleLine(static_cast<int>(entry - legend.begin()));
        return;
    }
    m_dragFrom = event->position();
    setCursor(Qt::ClosedHandCursor);
}

void LineChart::mouseMoveEvent(QMouseEvent* event)
{
    m_readoutPixel.reset();
    if (m_dragFrom)
        pan(event->position() - *std::exchange(m_dragFrom, event->position()));
    else if (plot().area().contains(event->pos()))
        m_readoutPixel = event->position().x();
    update();
}

void LineChart::mouseReleaseEvent(QMouseEvent*)
{
    m_dragFrom.reset();
    unsetCursor();
}

void LineChart::mouseDoubleClickEvent(QMouseEvent* event)
{
    if (event->pos().y() < plot().area().top())
        mousePressEvent(event);
    else
        resetView();
}

void LineChart::wheelEvent(QWheelEvent* event)
{
    if (!m_wheelZooms) {
        event->ignore();
        return;
    }
    const bool upward = event->modifiers() & Qt::ControlModifier || event->position().x() < plot().area().left();
    zoom(upward ? Qt::Vertical : Qt::Horizontal, std::pow(zoomStep, event->angleDelta().y() / 120.0),
         event->position());
}

void LineChart::keyPressEvent(QKeyEvent* event)
{
    redraw();
    const QPointF centre = plot().area().center();
    const auto orientation = event->modifiers() & Qt::ControlModifier ? Qt::Vertical : Qt::Horizontal;
    const double stride = plot().area().width() / 10.0;
    const int key = event->key();
    switch (key) {
    case Qt::Key_Plus:
    case Qt::Key_Equal: zoom(orientation, zoomStep, centre); break;
    case Qt::Key_Minus: zoom(orientation, 1 / zoomStep, centre); break;
    case Qt::Key_Up: pan({0, stride}); break;
    case Qt::Key_Down: pan({0, -stride}); break;
    case Qt::Key_Left:
    case Qt::Key_Right: {
        const int direction = key == Qt::Key_Left ? -1 : 1;
        if (event->modifiers() & Qt::ShiftModifier)
            moveReadout(direction * spacing::tight);
        else
            pan({-direction * stride, 0});
        break;
    }
    case Qt::Key_0:
    case Qt::Key_Home:
        m_readoutPixel.reset();
        resetView();
        break;
    default:
        if (key >= Qt::Key_1 && key <= Qt::Key_9)
            toggleLine(key - Qt::Key_1);
        else
            QWidget::keyPressEvent(event);
    }
}

void LineChart::leaveEvent(QEvent*)
{
    m_readoutPixel.reset();
    update();
}

} // namespace strata
