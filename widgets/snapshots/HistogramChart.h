#pragma once

#include "charts/FigureExport.h"
#include "charts/Plot.h"
#include "diagnostics/Histogram.h"

#include <QWidget>

namespace strata {

/// Histograms over the steps of a run, each a column that is darker where more values lie. The marked one also stands
/// at the side, as bars.
class HistogramChart : public QWidget, public Figure {
    Q_OBJECT

public:
    struct Column {
        std::int64_t step = 0;
        Histogram histogram;
    };

    explicit HistogramChart(QWidget* parent = nullptr);

    /// By rising step.
    void setColumns(const QString& valueTitle, std::vector<Column> columns, std::int64_t markedStep);

    void paintFigure(QPaintDevice& device, QSize size) const override;
    FigureData figureData() const override;

    QSize sizeHint() const override { return {360, 220}; }
    QSize minimumSizeHint() const override { return {180, 110}; }

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    const Column* columnAt(double step) const;
    Interval valueRange() const;
    void draw(Plot& plot, QPaintDevice& device, QSize size) const;

    std::vector<Column> m_columns;
    std::int64_t m_markedStep = 0;
    Chart m_chart;
    Plot m_plot;
};

} // namespace strata
