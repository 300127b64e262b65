#pragma once

#include "core/Progress.h"
#include "evaluation/Question.h"

#include <map>

/// Metrics of samples that count more or less than once, which is what resampling them needs.
namespace strata {

/// A value with its 95% interval.
struct Estimate {
    double value = 0;
    double low = 0;
    double high = 0;
};

/// Takes a weight for each sample. It gives NaN where the metric has no value.
using Statistic = std::function<double(std::span<const double> weights)>;

/// Σ weight · part / Σ weight · whole
Statistic ratioOf(std::vector<double> parts, std::vector<double> wholes);

/// The metrics of the task, by their names. The samples must outlive them.
std::map<std::string, Statistic> statisticsOf(const Question& question, const std::vector<ScoredSample>& samples);

/// Each sample's share of the task's main metric, which is their ratioOf().
struct MetricParts {
    std::string metric;
    std::vector<double> parts;
    std::vector<double> wholes;
};

MetricParts mainMetricParts(const Question& question, const std::vector<ScoredSample>& samples);

/// Draws whole groups of samples with replacement, since those of one patient are no independent evidence.
class Bootstrap {
public:
    /// `units` has one for each sample, and is equal within a group.
    explicit Bootstrap(const std::vector<std::uint64_t>& units);

    int groups() const { return m_groups; }
    /// The number of its group, from 0.
    int groupOf(std::size_t sample) const { return m_groupOf[sample]; }
    /// The middle 95% of its values over the draws, which are always the same. `cost` is its work for each sample.
    Estimate estimate(const Statistic& statistic, int cost, const Progress& progress) const;
    /// For a share of `count` things in `groups` groups. Few of them, or none that is wrong, would give too narrow an
    /// interval, so it is widened to Wilson's.
    static Estimate widened(Estimate estimate, double count, double groups);

private:
    std::vector<int> m_groupOf;
    int m_groups = 0;
};

} // namespace strata
