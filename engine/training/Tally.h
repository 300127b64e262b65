#pragma once

#include "compute/Operations.h"
#include "core/Batch.h"
#include "experiment/Training.h"

#include <map>
#include <span>

namespace strata {

/// Means over samples, by name: "loss" and, where they fit the task, "accuracy" (of whole lines, for text),
/// "top5_accuracy" (named after `top_k`), "auc", "cer" and "mae". That is in the targets' own units, and the
/// loss in the network's.
using Metrics = std::map<std::string, double>;

/// Adds samples up into Metrics. Each weighs the same, whatever batch it came in.
class Tally {
public:
    explicit Tally(const Training& training);

    /// `scores` are that sample's raw outputs; of a text line, only the steps that count.
    void add(const Batch& batch, int sample, std::span<const float> scores, int classes, const SampleScore& result);
    Metrics metrics() const;

private:
    struct Ranked {
        double score = 0;
        bool positive = false;
    };

    void addClass(std::span<const float> scores, int label);
    void addTargets(std::span<const float> scores, std::span<const float> targets, const LabelCoding& coding);
    void addText(const std::vector<int>& read, const std::vector<int>& truth);
    /// None unless there are both positives and negatives.
    static std::optional<double> areaUnderCurve(std::vector<Ranked> samples);

    Loss m_loss;
    int m_topK;
    int m_beamWidth;
    std::string m_topKName;
    std::int64_t m_samples = 0;
    Metrics m_sums;
    std::int64_t m_characters = 0;
    std::int64_t m_edits = 0;
    /// By output.
    std::vector<std::vector<Ranked>> m_ranked;
};

} // namespace strata
