#pragma once

#include "charts/Series.h"

#include <QString>

#include <optional>

namespace strata {

struct ChartAxis {
    enum class Format { Number, Whole, Percent };

    QString title;
    Format format = Format::Number;

    QString text(double value, int digits = 4) const;
};

struct LineStyle {
    enum class Kind {
        /// A value at every step: smoothed, over its faint raw self.
        Noisy,
        /// A value now and then, each with a dot.
        Dotted,
        Plain,
        /// Something to compare with, such as a plan. On the screen it lies under the other lines.
        Dashed,
        /// Dots alone.
        Points,
        /// Many small dots, of which none is thinned away.
        Cloud,
    };

    QString label;
    /// For Theme::seriesColour().
    int colour = 0;
    Kind kind = Kind::Plain;
};

struct ChartLine {
    LineStyle style;
    bool visible = true;
    Series raw;
    /// Point for point with `raw`, or empty where the line is not smoothed.
    Series smoothed;
    Smoother smoother{0};

    /// Where the line is a mean: what it is the mean of, to draw faintly, and the edges of the band around it, which
    /// go point for point with `raw`.
    std::vector<Series> members;
    Series bandLow;
    Series bandHigh;
    /// Gets a ring.
    std::optional<ChartPoint> best;

    /// What the full-strength line goes through.
    const Series& shown() const { return smoothed.empty() ? raw : smoothed; }
};

/// A ringed point, or without `y` a rule across the chart.
struct ChartMarker {
    double x = 0;
    std::optional<double> y;
    QString label;
    /// For Theme::seriesColour(). With none, it has the colour of an error.
    std::optional<int> colour;

    bool operator==(const ChartMarker&) const = default;
};

/// All that a line chart holds, and the part of it that is in view.
struct Chart {
    ChartAxis xAxis;
    ChartAxis yAxis;
    std::vector<ChartLine> lines;
    std::vector<ChartMarker> markers;

    /// While the lines grow, an axis that fits them moves in strides, and holds still between those.
    bool growing = false;
    bool logarithmic = false;
    /// Needs chosenX.
    bool logarithmicX = false;
    /// Set by zooming and panning. An axis without one fits the data.
    std::optional<Interval> chosenX;
    std::optional<Interval> chosenY;

    /// Null if no line has that label.
    const ChartLine* find(const QString& label) const;

    Interval xRange() const;
    /// Fits what is within xRange(), spikes included.
    Interval yRange() const;
};

/// An axis that holds all of the values, with some room at either end.
Interval fittingRange(const Extremes& values, bool logarithmic);

} // namespace strata
