#include "tasks/Baseline.h"

#include "tasks/Metric.h"

#include <fmt/core.h>

#include <cmath>

namespace strata {

std::string Baseline::unbeatenIn(const std::map<std::string, double>& scores) const
{
    // Both sides are sums of floats, so equal scores may differ in their last digits.
    constexpr double rounding = 1e-6;
    const bool isSecondary = metrics.contains("cer") || metrics.contains("dice");
    for (const std::string name : {"cer", "dice", "accuracy", "mae", "r2"}) {
        if (!metrics.contains(name) || !scores.contains(name) || (name == "accuracy" && isSecondary))
            continue;
        const Metric metric = metricNamed(name);
        const double gain = metric.merit(scores.at(name)) - metric.merit(metrics.at(name));
        if (gain <= rounding * std::abs(metrics.at(name)) || std::isnan(gain))
            return name;
    }
    return {};
}

std::string Baseline::compare(const std::string& metric, double score) const
{
    const Metric known = metricNamed(metric);
    return fmt::format("The {} is {}, where {} gives {}.", known.phrase(), known.format(score), rule,
                       known.format(metrics.at(metric)));
}

} // namespace strata
