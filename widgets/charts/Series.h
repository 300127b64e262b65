#pragma once

#include <limits>
#include <vector>

namespace strata {

struct ChartPoint {
    double x = 0;
    /// May be NaN or infinite.
    double y = 0;

    bool operator==(const ChartPoint&) const = default;
};

struct Interval {
    double low = 0;
    double high = 1;

    double length() const { return high - low; }
    bool contains(double value) const { return value >= low && value <= high; }

    bool operator==(const Interval&) const = default;
};

/// What a stretch of values spans.
struct Extremes {
    static constexpr double none = std::numeric_limits<double>::infinity();

    /// Of the finite values.
    double low = none;
    double high = -none;
    /// Where a logarithmic axis starts.
    double lowestPositive = none;
    bool hasNonFinite = false;

    bool hasFinite() const { return low <= high; }
    void add(double value);
    void add(const Extremes& other);

    bool operator==(const Extremes&) const = default;
};

/// The points of one line, by rising x. A pyramid of extremes lies over them, so that the cost of drawing depends on
/// the width of the chart and hardly at all on the number of points.
class Series {
public:
    void append(ChartPoint point);
    void reserve(std::size_t points) { m_points.reserve(points); }

    const std::vector<ChartPoint>& points() const { return m_points; }
    bool empty() const { return m_points.empty(); }

    /// Of the points in `range` and of the one on either side, to which the line runs on.
    Extremes extremes(Interval range) const;

    /// Those same points, thinned so that the line looks the same when `range` is `columns` pixels wide. Each column
    /// keeps its lowest and its highest value, and a NaN if it held anything that is not finite.
    std::vector<ChartPoint> reduced(Interval range, int columns) const;

    std::size_t countWithin(Interval range) const { return countUpTo(range.high) - countBefore(range.low); }

    /// These two need a point.
    std::size_t nearest(double x) const;
    /// Of the last point before `x`, or else of the first.
    double xBefore(double x) const;

private:
    std::size_t countBefore(double x) const;
    std::size_t countUpTo(double x) const;
    Extremes extremesBetween(std::size_t begin, std::size_t end) const;
    void reduceColumn(std::size_t begin, std::size_t end, std::vector<ChartPoint>& kept) const;

    std::vector<ChartPoint> m_points;
    /// An entry covers a full group of entries of the level below it, or in the first level a group of points.
    std::vector<std::vector<Extremes>> m_levels;
};

/// An exponential moving average without start-up bias: a constant stays flat from its first value.
class Smoother {
public:
    /// `decay` runs from 0, which changes nothing, to below 1.
    explicit Smoother(double decay = 0) : m_decay(decay) {}

    /// A value that is not finite comes back as it is, and leaves the average alone.
    double next(double value);
    /// The same, placed at the mean of the places that it averages. So the curve does not lag behind the points.
    ChartPoint next(ChartPoint point);

private:
    double m_decay;
    double m_mean = 0;
    double m_place = 0;
    double m_weight = 0;
};

} // namespace strata
