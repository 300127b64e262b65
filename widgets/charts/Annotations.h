#pragma once

#include "charts/Chart.h"

#include <QRect>

class QPainter;

/// What is painted around and over a plot: its legend and the readout under the pointer.
namespace strata {

class Plot;

/// Where each line's entry stands, in rows from the top of a chart of this width. A lone line needs no legend.
std::vector<QRect> legendLayout(const Chart& chart, int width);
void paintLegend(QPainter& painter, const Chart& chart, const std::vector<QRect>& layout);

/// The values of all visible lines at one place.
struct Readout {
    struct Row {
        LineStyle style;
        /// On the full-strength line.
        ChartPoint point;
        /// The value as it was measured, then whatever qualifies it.
        QString value;
        QString remark;
    };

    /// Of the point that lies nearest to the place asked for.
    double x = 0;
    QString heading;
    std::vector<Row> rows;
};

Readout readoutAt(const Chart& chart, double x);
void paintReadout(QPainter& painter, const Readout& readout, const Plot& plot, const QRect& bounds);

} // namespace strata
