#pragma once

#include "charts/Chart.h"

#include <QFont>
#include <QRect>

#include <functional>
#include <memory>

class QPaintDevice;
class QPainter;

namespace strata {

/// The font of all text on a chart.
QFont chartFont();

/// Draws a Chart's axes, lines and markers. This is the one file that includes QCustomPlot.
class Plot {
public:
    Plot();
    ~Plot();

    /// Draws into the `bounds` of a device, in the theme's colours, over what `paintGround` has painted.
    void draw(const Chart& chart, QPaintDevice& device, const QRect& bounds,
              const std::function<void(QPainter&)>& paintGround);

    /// As of the last draw(): the part between the axes, and the map between values and pixels.
    QRect area() const;
    QPointF pixelOf(ChartPoint point) const;
    ChartPoint valueAt(QPointF pixel) const;

private:
    class Canvas;
    std::unique_ptr<Canvas> m_canvas;
};

} // namespace strata
