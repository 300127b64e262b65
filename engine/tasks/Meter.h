#pragma once

#include "compute/Operations.h"
#include "tasks/Prediction.h"

#include <map>
#include <span>
#include <string>

namespace strata {

/// Values by the name of their Metric: "loss" and, where they fit the task, "accuracy" (of whole lines, for text),
/// "top5_accuracy" (named after `top_k`), "auc", "cer", those of MaskScores, "r2" and "mae". That is in the targets'
/// own units, and the loss in the network's.
using Metrics = std::map<std::string, double>;

/// Adds samples up into a task's Metrics. Each weighs the same, whatever batch it came in.
class Meter {
public:
    virtual ~Meter() = default;

    void add(const BatchLogits& logits, std::span<const SampleScore> results);
    Metrics metrics() const;

protected:
    /// Adds one sample's part to a metric that is a mean over the samples.
    void addToMean(const std::string& metric, double value) { m_sums[metric] += value; }

private:
    virtual void addSample(const BatchLogits& logits, int sample, const SampleScore& result) = 0;
    /// Returns the metrics that are no mean over the samples.
    virtual Metrics pooled() const { return {}; }

    std::int64_t m_samples = 0;
    Metrics m_sums;
};

/// The area under the ROC curve, as a mean over the outputs that have both positives and negatives.
class AucMeter {
public:
    /// It keeps every output of every sample, which is too much to ask for more outputs than this.
    static constexpr std::size_t mostOutputs = 100;

    void add(std::size_t output, double score, bool isPositive);
    /// Holds "auc", or nothing if no output has a curve.
    Metrics metrics() const;

private:
    struct Ranked {
        double score = 0;
        bool positive = false;
    };

    static std::optional<double> areaUnderCurve(std::vector<Ranked> samples);

    std::vector<std::vector<Ranked>> m_byOutput;
};

} // namespace strata
