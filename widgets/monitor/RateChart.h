#pragma once

#include "charts/FigureExport.h"
#include "charts/Plot.h"
#include "runs/RateTest.h"

#include <QWidget>

namespace strata {

/// The loss against the learning rate, with one rate marked. A click or the arrow keys mark another.
class RateChart : public QWidget, public Figure {
    Q_OBJECT

public:
    explicit RateChart(QWidget* parent = nullptr);

    void setPoints(const std::vector<RatePoint>& points);
    /// Within the rates that were tried, and to one digit.
    void mark(std::optional<double> rate);
    std::optional<double> marked() const;

    void paintFigure(QPaintDevice& device, QSize size) const override;
    FigureData figureData() const override;

    QSize sizeHint() const override { return {520, 280}; }
    QSize minimumSizeHint() const override { return {240, 140}; }

signals:
    void markChanged();

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    const ChartLine& line() const { return m_chart.lines.front(); }

    Chart m_chart;
    Plot m_plot;
};

} // namespace strata
