#include "charts/Chart.h"

#include "common/Numbers.h"

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

/// The share of the data's span that is left free on either side, so that no dot is cut by the edge.
constexpr double xMargin = 0.02;
constexpr double yMargin = 0.06;

Interval logarithmicRange(const Extremes& values)
{
    if (values.high <= 0)
        return {0.1, 1};
    const double ratio = values.high / values.lowestPositive;
    const double room = ratio > 1.000001 ? std::pow(ratio, yMargin) : 2;
    return {values.lowestPositive / room, values.high * room};
}

Interval linearRange(const Extremes& values)
{
    if (!values.hasFinite())
        return {0, 1};
    const double size = std::max(std::abs(values.low), std::abs(values.high));
    const double span = values.high - values.low;
    const double room = size == 0 ? 1 : span > 1e-6 * size ? span * yMargin : size / 4;
    return {values.low - room, values.high + room};
}

/// The next of four rungs to each doubling, so that a line always fills five sixths of its axis.
double rungAbove(double end)
{
    constexpr double rungsPerDoubling = 4;
    return end > 0 ? std::exp2(std::ceil(rungsPerDoubling * std::log2(end)) / rungsPerDoubling) : end;
}

/// Widens each end by up to a sixteenth, to a multiple of a power of two.
Interval roundedOutwards(Interval range, bool logarithmic)
{
    if (logarithmic) {
        const Interval powers = roundedOutwards({std::log2(range.low), std::log2(range.high)}, false);
        return {std::exp2(powers.low), std::exp2(powers.high)};
    }
    const double stride = std::exp2(std::floor(std::log2(range.length() / 16)));
    return {stride * std::floor(range.low / stride), stride * std::ceil(range.high / stride)};
}

} // namespace

QString ChartAxis::text(double value, int digits) const
{
    return format == Format::Percent ? formatMeasure(100 * value, digits) + '%' : formatMeasure(value, digits);
}

const ChartLine* Chart::find(const QString& label) const
{
    const auto found = std::ranges::find(lines, label, [](const ChartLine& line) { return line.style.label; });
    return found == lines.end() ? nullptr : &*found;
}

Interval Chart::xRange() const
{
    if (chosenX)
        return *chosenX;
    Extremes span;
    span.add(0);
    for (const ChartLine& line : lines) {
        if (line.visible && !line.raw.empty()) {
            span.add(line.raw.points().front().x);
            span.add(line.raw.points().back().x);
            for (const Series& member : line.members)
                span.add(member.empty() ? 0 : member.points().back().x);
        }
    }
    for (const ChartMarker& marker : markers)
        span.add(marker.x);
    if (growing)
        span.add(rungAbove(span.high));
    return span.high > span.low ? Interval{span.low, span.high + (span.high - span.low) * xMargin} : Interval{0, 1};
}

Interval Chart::yRange() const
{
    if (chosenY)
        return *chosenY;
    const Interval across = xRange();
    Extremes values;
    for (const ChartLine& line : lines) {
        if (!line.visible)
            continue;
        for (const Series* series : {&line.raw, &line.bandLow, &line.bandHigh})
            values.add(series->extremes(across));
        for (const Series& member : line.members)
            values.add(member.extremes(across));
    }
    for (const ChartMarker& marker : markers) {
        if (marker.y && across.contains(marker.x))
            values.add(*marker.y);
    }
    // A line of zeros lies along the foot: in the middle, it would have negative shares or times under it.
    if (!logarithmic && values.low == 0 && values.high == 0)
        values.add(1);
    const Interval fitting = fittingRange(values, logarithmic);
    return growing ? roundedOutwards(fitting, logarithmic) : fitting;
}

Interval fittingRange(const Extremes& values, bool logarithmic)
{
    return logarithmic ? logarithmicRange(values) : linearRange(values);
}

} // namespace strata
