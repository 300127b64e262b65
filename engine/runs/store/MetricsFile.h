#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace strata {

struct MetricPoint {
    /// Updates done, so the first step is 1. A run of no steps validates at 0.
    std::int64_t step = 0;
    double epoch = 0;
    /// Running time without pauses.
    double seconds = 0;
    /// May be NaN or infinite.
    double value = 0;
};

/// One row of metrics.csv. Metrics are named "train/loss", "train/accuracy", "train/penalty", "learning_rate",
/// "validation/...", "validation_average/...", "<watched subset>/...", "speed/samples_per_second" and
/// "speed/data_wait" (a share, from 0 to 1).
struct Scalar {
    std::string metric;
    MetricPoint point;
};

/// Each metric's points, in the order of their steps.
using Curves = std::map<std::string, std::vector<MetricPoint>, std::less<>>;

/// False for what the training steps themselves give: their loss, their rate and their speed.
inline bool comesFromValidating(std::string_view metric)
{
    return metric != "learning_rate" && !metric.starts_with("train/") && !metric.starts_with("speed/");
}

constexpr std::string_view metricsHeader = "step,epoch,seconds,metric,value\n";

void appendMetricsRow(std::string& text, const Scalar& scalar);

/// Of a row without its line break. None if it is no row.
std::optional<Scalar> parseMetricsRow(std::string_view line);

/// A last line that is only half written is left out. Throws InputError, with the line, for any other fault.
Curves readMetrics(const std::filesystem::path& file);

/// The same for a part of the file that starts at line `firstLine`, from 1. It adds to `curves`.
void parseMetrics(std::string_view lines, const std::filesystem::path& file, std::int64_t firstLine, Curves& curves);

} // namespace strata
