#pragma once

#include "exchange/tensorboard/Reading.h"

#include <string_view>

/// Puts other programs' tags into Strata's terms, so that their curves and ours can share a chart.
namespace strata::tensorboard {

struct Point {
    std::int64_t step = 0;
    /// Epochs done. NaN in a curve whose log does not tell them.
    double epoch = 0;
    /// Since the run's first event.
    double seconds = 0;
    double value = 0;
};

/// By names like those of metrics.csv where a tag has one, and otherwise by tag. Steps rise, and no curve is empty.
using Metrics = std::map<std::string, std::vector<Point>>;

/// "validation" for "val", "eval" and the like; "train"; "test". Empty for any other word.
std::string splitNamed(std::string_view word);

/// `parts` are a run's events by the name of the subfolder that holds them, which is empty for its own folder.
Metrics metricsOf(const std::map<std::string, Events>& parts, double started);

} // namespace strata::tensorboard
