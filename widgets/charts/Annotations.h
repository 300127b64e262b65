#pragma once

#include "charts/Plot.h"

#include <QRect>

class QPaintDevice;
class QPainter;

/// What is painted around and over a plot: its legend and the readout under the pointer.
namespace strata {

/// Where each line's entry stands, in rows from the top of a chart of this width. A lone line needs no legend.
std::vector<QRect> legendLayout(const Chart& chart, int width);

/// Paints a whole chart, with as much of its legend as leaves room for the plot. Returns the layout of that much.
std::vector<QRect> paintChart(const Chart& chart, Plot& plot, QPaintDevice& device, QSize size,
                              Plot::Layers layers = Plot::Layers::All);
/// The same for a file: the legend has the lines that are drawn, even a lone one, and no others.
void paintChartAsFigure(const Chart& chart, QPaintDevice& device, QSize size);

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
