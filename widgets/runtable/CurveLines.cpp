#include "runtable/CurveLines.h"

#include "runs/store/RunRecord.h"
#include "sweeps/Statistics.h"
#include "tasks/Metric.h"

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

using Curve = std::vector<MetricPoint>;

double position(const MetricPoint& point, CurveAxis across)
{
    return across == CurveAxis::Epoch  ? point.epoch
           : across == CurveAxis::Step ? static_cast<double>(point.step)
                                       : point.seconds;
}

Series seriesOf(const Curve& curve, CurveAxis across, double smoothing = 0)
{
    Series series;
    series.reserve(curve.size());
    Smoother smoother(smoothing);
    for (const MetricPoint& point : curve) {
        const ChartPoint measured{position(point, across), point.value};
        series.append(smoothing > 0 ? smoother.next(measured) : measured);
    }
    return series;
}

void average(ChartLine& line, double smoothing)
{
    std::vector<Smoother> smoothers(line.members.size(), Smoother(smoothing));
    std::vector<double> raw;
    std::vector<double> smooth;
    Smoother places(smoothing);
    double x = 0;
    for (std::size_t at = 0;; ++at) {
        raw.clear();
        smooth.clear();
        double positions = 0;
        for (std::size_t member = 0; member < line.members.size(); ++member) {
            if (const std::vector<ChartPoint>& points = line.members[member].points(); at < points.size()) {
                positions += points[at].x;
                raw.push_back(points[at].y);
                smooth.push_back(smoothers[member].next(points[at].y));
            }
        }
        if (raw.empty())
            return;
        // When the slowest run ends first, the mean time of the rest would step back.
        x = std::max(x, positions / static_cast<double>(raw.size()));
        const Spread spread = spreadOf(smoothing > 0 ? smooth : raw);
        line.raw.append({x, spreadOf(raw).mean});
        const double middle = smoothing > 0 ? places.next(x) : x;
        if (smoothing > 0)
            line.smoothed.append({middle, spread.mean});
        line.bandLow.append({middle, spread.mean - spread.deviation});
        line.bandHigh.append({middle, spread.mean + spread.deviation});
    }
}

std::optional<ChartPoint> bestOf(const Series& series, const Metric& metric)
{
    if (!metric.hasDirection())
        return std::nullopt;
    std::optional<ChartPoint> best;
    for (const ChartPoint point : series.points()) {
        if (std::isfinite(point.y) && (!best || metric.merit(point.y) > metric.merit(best->y)))
            best = point;
    }
    return best;
}

} // namespace

ChartLine lineOf(std::span<const Curve* const> curves, const CurveOptions& options)
{
    const Curve& first = *curves.front();
    const bool trained = options.metric.starts_with("train/");
    const bool byEpoch = first.size() > 1 && first[1].epoch - first[0].epoch >= 1;
    const bool noisy = trained && !byEpoch;
    const bool scored =
        !trained && options.metric.find('/') != std::string::npos && !options.metric.starts_with("speed/");
    const double smoothing = noisy ? options.smoothing : 0;

    ChartLine line;
    line.style.kind = noisy ? LineStyle::Kind::Noisy : scored ? LineStyle::Kind::Dotted : LineStyle::Kind::Plain;
    if (curves.size() == 1) {
        line.raw = seriesOf(*curves.front(), options.across);
        if (smoothing > 0)
            line.smoothed = seriesOf(*curves.front(), options.across, smoothing);
    } else {
        for (const Curve* curve : curves)
            line.members.push_back(seriesOf(*curve, options.across));
        average(line, smoothing);
    }
    if (scored)
        line.best = bestOf(line.raw, metricNamed(options.metric));
    return line;
}

} // namespace strata
