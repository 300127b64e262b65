#pragma once

#include "charts/Chart.h"
#include "charts/ChartPicture.h"
#include "charts/FigureExport.h"

#include <QWidget>

#include <span>

namespace strata {

/// Lines over a common x axis, to zoom, pan and read off with the mouse or the keyboard.
/// Changes cost almost nothing until the chart is painted, and a hidden chart is never painted.
class LineChart : public QWidget, public Figure {
    Q_OBJECT

public:
    explicit LineChart(QWidget* parent = nullptr);

    const Chart& chart() const { return m_chart; }

    void setAxes(const ChartAxis& xAxis, const ChartAxis& yAxis);
    /// Returns the line's number, for append().
    int addLine(const LineStyle& style);
    void append(int line, ChartPoint point) { extend(line, {&point, 1}); }
    void extend(int line, std::span<const ChartPoint> points);
    /// Replaces the lines with ones that are ready, smoothing included. The view stays, and so do hidden labels.
    void setLines(std::vector<ChartLine> lines);
    void setMarkers(std::vector<ChartMarker> markers);
    /// Removes the lines and markers, and resets the view.
    void clear();

    /// The decay of the average through Noisy lines: 0 for none, and below 1.
    void setSmoothing(double decay);
    void setLogarithmic(bool logarithmic);
    /// See Chart::growing.
    void setGrowing(bool growing);
    void resetView();
    /// Switch this off inside a page that scrolls.
    void setWheelZooms(bool zooms) { m_wheelZooms = zooms; }

    void paintFigure(QPaintDevice& device, QSize size) const override;
    /// Every point of the lines that are not hidden, whatever part of them is in view.
    FigureData figureData() const override;

    QSize sizeHint() const override { return {360, 220}; }
    QSize minimumSizeHint() const override { return {180, 110}; }

signals:
    /// Whether the user has left the view that fits all of the data.
    void zoomedChanged(bool zoomed);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    void invalidate();
    /// With no part, the whole.
    void updatePart(std::optional<QRect> part);
    const QPixmap& redraw();
    const Plot& plot() const { return m_picture.plot(); }
    void toggleLine(int line);
    /// Shows what now lies between two pixels.
    void viewAcross(double left, double right);
    void viewUpward(double bottom, double top);
    void zoom(Qt::Orientation orientation, double factor, QPointF centre);
    void pan(QPointF pixels);
    void moveReadout(int pixels);

    Chart m_chart;
    double m_smoothing = 0;
    bool m_wheelZooms = true;
    /// All but the readout, so that moving the pointer redraws no line.
    ChartPicture m_picture;
    std::optional<double> m_readoutPixel;
    std::optional<QPointF> m_dragFrom;
};

} // namespace strata
