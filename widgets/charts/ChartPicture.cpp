#include "charts/ChartPicture.h"

#include "charts/Annotations.h"

#include <QPainter>

#include <algorithm>

namespace strata {

std::optional<QRect> ChartPicture::invalidate(const Chart& chart, Interval changed)
{
    m_hasGround = m_hasGround && m_plot.groundSuits(chart);
    if (!m_hasGround)
        return std::nullopt;
    const auto column = [this](double x, int offset) {
        return qRound(std::clamp<double>(m_plot.pixelOf({x, 1}).x() + offset, -1, m_bounds.width()));
    };
    const QRect strip(QPoint(column(changed.low, -Plot::reach), 0),
                      QPoint(column(changed.high, Plot::reach), m_bounds.bottom()));
    m_staleStrip |= strip & m_bounds;
    return m_staleStrip;
}

std::optional<QRect> ChartPicture::invalidateTail(const Chart& chart, const ChartLine& line, double end)
{
    if (!m_hasGround)
        return std::nullopt;
    // New points may join the last column that the line was thinned to, and so move the segment that leads into it.
    const double column = m_plot.valueAt(m_plot.pixelOf({end, 1}) - QPointF(Plot::widestColumn, 0)).x;
    return invalidate(chart,
                      {std::min(line.raw.xBefore(column), line.shown().xBefore(column)), line.raw.points().back().x});
}

const QPixmap& ChartPicture::refresh(const Chart& chart, QSize size, double pixelRatio)
{
    if (m_ground.size() != size * pixelRatio || m_bounds.size() != size) {
        m_bounds.setSize(size);
        m_ground = QPixmap(size * pixelRatio);
        m_ground.setDevicePixelRatio(pixelRatio);
        m_hasGround = false;
    }
    if (!std::exchange(m_hasGround, true)) {
        m_legend = paintChart(chart, m_plot, m_ground, size, Plot::Layers::Ground);
        m_whole = m_ground.copy();
        m_plot.drawLines(chart, m_whole, 0);
    } else if (!m_staleStrip.isEmpty()) {
        drawStrip(chart);
    }
    m_staleStrip = {};
    return m_whole;
}

void ChartPicture::drawStrip(const Chart& chart)
{
    // At a fractional scale the strip must still begin and end on the device's pixels.
    const double ratio = m_ground.devicePixelRatio();
    const QRect pixels = QTransform::fromScale(ratio, ratio).mapRect(QRectF(m_staleStrip)).toAlignedRect();
    QPixmap strip = m_ground.copy(pixels);
    m_plot.drawLines(chart, strip, pixels.left() / ratio);
    QPainter(&m_whole).drawPixmap(QPointF(pixels.left() / ratio, 0), strip);
}

} // namespace strata
