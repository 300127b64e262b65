#pragma once

#include "runs/store/RunRecord.h"
#include "tasks/Metric.h"

namespace strata {

/// What a run's best validation must have reached for the run to go on.
struct PruningThreshold {
    std::string metric;
    double value = 0;
};

/// By the epoch, from 1, at whose end each stands.
using PruningThresholds = std::map<std::int64_t, PruningThreshold>;

/// Whether a run stands at the end of an epoch whose pruning threshold it has missed.
inline bool isPruned(const PruningThresholds& pruningThresholds, const RunRecord& record)
{
    const auto found = pruningThresholds.find(record.last.step / record.stepsPerEpoch);
    if (found == pruningThresholds.end() || record.last.step % record.stepsPerEpoch != 0)
        return false;
    const auto& [metric, value] = found->second;
    const std::optional<double> best = record.best.find(metric);
    // The pruning threshold comes from metrics.csv, which keeps nine digits.
    const double slack = 1e-8 * value;
    const Metric deciding = metricNamed(metric);
    return best && deciding.merit(*best) < deciding.merit(value) - slack;
}

} // namespace strata
