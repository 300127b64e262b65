#include "charts/Series.h"

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

constexpr std::size_t groupSize = 8;

} // namespace

void Extremes::add(double value)
{
    if (!std::isfinite(value)) {
        hasNonFinite = true;
        return;
    }
    low = std::min(low, value);
    high = std::max(high, value);
    if (value > 0)
        lowestPositive = std::min(lowestPositive, value);
}

void Extremes::add(const Extremes& other)
{
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    lowestPositive = std::min(lowestPositive, other.lowestPositive);
    hasNonFinite = hasNonFinite || other.hasNonFinite;
}

void Series::append(ChartPoint point)
{
    m_points.push_back(point);
    std::size_t count = m_points.size();
    for (std::size_t level = 0; count % groupSize == 0; ++level, count /= groupSize) {
        Extremes group;
        for (std::size_t at = count - groupSize; at < count; ++at) {
            if (level == 0)
                group.add(m_points[at].y);
            else
                group.add(m_levels[level - 1][at]);
        }
        if (level == m_levels.size())
            m_levels.emplace_back();
        m_levels[level].push_back(group);
    }
}

Extremes Series::extremes(Interval range) const
{
    if (empty() || m_points.back().x < range.low || m_points.front().x > range.high)
        return {};
    return extremesBetween(std::max<std::size_t>(countBefore(range.low), 1) - 1,
                           std::min(countUpTo(range.high) + 1, m_points.size()));
}

std::vector<ChartPoint> Series::reduced(Interval range, int columns) const
{
    std::vector<ChartPoint> kept;
    std::size_t begin = countBefore(range.low);
    const std::size_t last = countUpTo(range.high);
    if (begin > 0)
        kept.push_back(m_points[begin - 1]);
    for (int column = 1; column <= columns && begin < last; ++column) {
        const std::size_t end = column == columns ? last : countUpTo(range.low + range.length() * column / columns);
        reduceColumn(begin, end, kept);
        begin = end;
    }
    if (last < m_points.size())
        kept.push_back(m_points[last]);
    return kept;
}

std::size_t Series::nearest(double x) const
{
    const std::size_t after = std::min(countBefore(x), m_points.size() - 1);
    return after > 0 && x - m_points[after - 1].x < m_points[after].x - x ? after - 1 : after;
}

double Series::xBefore(double x) const
{
    return m_points[std::max<std::size_t>(countBefore(x), 1) - 1].x;
}

std::size_t Series::countBefore(double x) const
{
    return std::ranges::lower_bound(m_points, x, {}, &ChartPoint::x) - m_points.begin();
}

std::size_t Series::countUpTo(double x) const
{
    return std::ranges::upper_bound(m_points, x, {}, &ChartPoint::x) - m_points.begin();
}

Extremes Series::extremesBetween(std::size_t begin, std::size_t end) const
{
    // Take the ragged ends at each level, and leave the whole groups between them to the level above.
    Extremes found;
    for (std::size_t level = 0; begin < end; ++level, begin /= groupSize, end /= groupSize) {
        const auto take = [&](std::size_t at) {
            if (level == 0)
                found.add(m_points[at].y);
            else
                found.add(m_levels[level - 1][at]);
        };
        while (begin < end && begin % groupSize != 0)
            take(begin++);
        while (begin < end && end % groupSize != 0)
            take(--end);
    }
    return found;
}

void Series::reduceColumn(std::size_t begin, std::size_t end, std::vector<ChartPoint>& kept) const
{
    if (end - begin <= 2) {
        kept.insert(kept.end(), m_points.begin() + begin, m_points.begin() + end);
        return;
    }
    const Extremes span = extremesBetween(begin, end);
    const ChartPoint first = m_points[begin];
    const ChartPoint last = m_points[end - 1];
    if (span.hasFinite()) {
        const bool falling = first.y > last.y;
        kept.push_back({first.x, falling ? span.high : span.low});
        kept.push_back({last.x, falling ? span.low : span.high});
    }
    if (span.hasNonFinite)
        kept.push_back({last.x, std::numeric_limits<double>::quiet_NaN()});
}

double Smoother::next(double value)
{
    if (!std::isfinite(value))
        return value;
    m_weight = m_decay * m_weight + 1;
    m_mean += (value - m_mean) / m_weight;
    return m_mean;
}

ChartPoint Smoother::next(ChartPoint point)
{
    const double value = next(point.y);
    if (m_weight == 0)
        return point;
    if (std::isfinite(point.y))
        m_place += (point.x - m_place) / m_weight;
    return {m_place, value};
}

} // namespace strata
