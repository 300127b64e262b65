#pragma once

#include "charts/Chart.h"
#include "runs/store/MetricsFile.h"

#include <span>

/// Turns runs' metrics into lines for a chart. This is slow for long runs, and any thread may do it.
namespace strata {

enum class CurveAxis { Epoch, Step, Seconds };

struct CurveOptions {
    std::string metric;
    CurveAxis across = CurveAxis::Epoch;
    /// For Smoother. It applies to what is measured at every step.
    double smoothing = 0;
};

/// Of several curves, the mean of their n-th points, with a band of one standard deviation either way and the curves
/// themselves behind it. Where some have ended, it goes on with the rest.
ChartLine lineOf(std::span<const std::vector<MetricPoint>* const> curves, const CurveOptions& options);

} // namespace strata
