#pragma once

#include "core/Progress.h"
#include "runs/loop/Run.h"

#include <span>

/// The learning-rate range test: a short training at a rate that rises by the same factor at every step.
namespace strata {

struct RateRange {
    double lowest = 1e-6;
    double highest = 10;
    int steps = 100;
};

struct RatePoint {
    double rate = 0;
    /// Of the step's batch, before its update. Always finite.
    double loss = 0;
    /// The mean over this step and those around it.
    double smoothed = 0;
};

struct RateCurve {
    /// They end early where the loss explodes.
    std::vector<RatePoint> points;
    /// None if the loss never fell clearly.
    std::optional<double> suggestion;
};

/// Trains the request's experiment from its starting weights on the calling thread, and writes nothing. Throws
/// InputError as train() does, and for a range that is none. `progress` is also called between layers, and may throw to
/// cancel. `grown` gets the curve after each step.
RateCurve testRates(const RunRequest& request, const RateRange& range = {}, const Progress& progress = {},
                    const std::function<void(const RateCurve&)>& grown = {});

/// Smooths the losses of `points`, whose rates rise, and suggests a rate.
RateCurve rateCurveOf(std::vector<RatePoint> points);

/// The same schedule, scaled so that its highest rate is `rate`.
Settings withPeakRate(Settings schedule, double rate);

} // namespace strata
