#pragma once

#include "charts/FigureExport.h"
#include "charts/Plot.h"

#include <QWidget>

namespace strata {

struct ScatterPoint {
    QString label;
    /// For Theme::seriesColour().
    int colour = 0;
    ChartPoint place;
    /// Whether it is on the Pareto front.
    bool leads = false;
};

/// Labelled dots, with the Pareto front ringed and joined. The pointer and the arrow keys read them off.
class ScatterChart : public QWidget, public Figure {
    Q_OBJECT

public:
    explicit ScatterChart(QWidget* parent = nullptr);

    /// Places must be finite. Where x spans more than a factor of 20, its axis is logarithmic.
    void setPoints(const ChartAxis& xAxis, const ChartAxis& yAxis, std::vector<ScatterPoint> points);
    /// By rising x.
    const std::vector<ScatterPoint>& points() const { return m_points; }

    void paintFigure(QPaintDevice& device, QSize size) const override;
    FigureData figureData() const override;

    QSize sizeHint() const override { return {360, 220}; }
    QSize minimumSizeHint() const override { return {180, 110}; }

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    void read(int point);

    std::vector<ScatterPoint> m_points;
    Chart m_chart;
    Plot m_plot;
    /// The point that is read off, or -1.
    int m_read = -1;
};

} // namespace strata
