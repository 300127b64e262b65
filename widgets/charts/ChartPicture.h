#pragma once

#include "charts/Plot.h"

#include <QPixmap>

namespace strata {

/// A chart as it stands on the screen. While its axes hold still, only the strip in which it has changed is drawn
/// again, so a line that grows costs as little at its millionth point as at its tenth.
class ChartPicture {
public:
    /// These two are as of the last refresh().
    const Plot& plot() const { return m_plot; }
    const std::vector<QRect>& legend() const { return m_legend; }

    void invalidate() { m_hasGround = false; }
    /// Says that the chart has changed only in what lies at these values of x. Returns the part that is out of date,
    /// which is none if that is all of it.
    std::optional<QRect> invalidate(const Chart& chart, Interval changed);
    /// The same, for the points that have been appended to a series since it ended at `end`.
    std::optional<QRect> invalidateTail(const Chart& chart, const ChartLine& line, double end);

    const QPixmap& refresh(const Chart& chart, QSize size, double pixelRatio);

private:
    void drawStrip(const Chart& chart);

    Plot m_plot;
    std::vector<QRect> m_legend;
    /// The legend, the axes, the grid and the dashed lines.
    QPixmap m_ground;
    bool m_hasGround = false;
    QPixmap m_whole;
    QRect m_bounds;
    QRect m_staleStrip;
};

} // namespace strata
