#include "runs/store/RunRecord.h"

#include "tasks/Metric.h"

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

constexpr const char* validationLoss = "validation/loss";

/// Lower is better, and infinite is unusable.
std::pair<double, double> cost(const Scores& scores)
{
    const std::string metric = scores.decidingMetric();
    const double value = scores.find(metric).value_or(NAN);
    const double loss = scores.find(validationLoss).value_or(NAN);
    if (!std::isfinite(value) || std::isnan(loss))
        return {INFINITY, INFINITY};
    return {-metricNamed(metric).merit(value), loss};
}

} // namespace

std::string_view stateName(RunState state)
{
    switch (state) {
    case RunState::Running: return "running";
    case RunState::Finished: return "finished";
    case RunState::Stopped: return "stopped";
    case RunState::Diverged: return "diverged";
    case RunState::Failed: break;
    }
    return "failed";
}

std::optional<double> Scores::find(const std::string& metric) const
{
    const auto found = values.find(metric);
    return found == values.end() ? std::nullopt : std::optional(found->second);
}

std::string Scores::decidingMetric() const
{
    std::string deciding;
    int highest = -1;
    for (const auto& entry : values) {
        if (!entry.first.starts_with("validation/"))
            continue;
        if (const Metric metric = metricNamed(entry.first); metric.hasDirection() && metric.priority > highest) {
            deciding = entry.first;
            highest = metric.priority;
        }
    }
    return deciding;
}

bool Scores::beats(const Scores& other) const
{
    return cost(*this) < cost(other);
}

std::string RunRecord::shortfall() const
{
    std::map<std::string, double> validated;
    for (const auto& [metric, value] : baseline.metrics) {
        if (const std::optional<double> score = best.find("validation/" + metric))
            validated[metric] = *score;
    }
    return baseline.unbeatenIn(validated);
}

} // namespace strata
