#pragma once

#include "charts/Chart.h"

#include <QFont>
#include <QRect>

#include <functional>
#include <memory>

class QPaintDevice;
class QPainter;
class QPixmap;

namespace strata {

/// The font of all text on a chart.
QFont chartFont();

/// Draws a Chart's axes, lines and markers. This is the one file that includes QCustomPlot.
class Plot {
public:
    /// The ground is the axes, the grid and the dashed lines.
    enum class Layers { All, Ground };

    /// In pixels: how far the largest dot or ring reaches from its point, and the most that is thinned to one column.
    static constexpr int reach = 8;
    static constexpr int widestColumn = 4;

    Plot();
    ~Plot();

    /// Draws into the `bounds` of a device, in the theme's colours, over what `paintGround` has painted.
    void draw(const Chart& chart, QPaintDevice& device, const QRect& bounds,
              const std::function<void(QPainter&)>& paintGround, Layers layers = Layers::All);
    /// Whether the chart still has the ranges that it had at the last draw(), and its lines the same looks.
    bool groundSuits(const Chart& chart) const;
    /// Adds the other lines and the markers to an upright strip of that ground, which begins at the pixel `left`.
    void drawLines(const Chart& chart, QPixmap& strip, double left);

    /// As of the last draw(): the part between the axes, and the map between values and pixels.
    QRect area() const;
    QPointF pixelOf(ChartPoint point) const;
    ChartPoint valueAt(QPointF pixel) const;

private:
    class Canvas;
    std::unique_ptr<Canvas> m_canvas;
};

} // namespace strata
