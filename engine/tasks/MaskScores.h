#pragma once

#include "tasks/MaskTally.h"
#include "tasks/Meter.h"

namespace strata {

/// How well one class is outlined. Its scores are none if it neither is there nor was predicted.
struct OutlineScore {
    int label = 0;
    /// Over all counted pixels of all cases.
    Overlap pooled;
    /// One for each case that has the class or was given it.
    std::vector<Overlap> cases;

    std::optional<double> caseDice() const;
    std::optional<double> caseIou() const;
};

/// Gathers the cases of a split.
class MaskScores {
public:
    /// A class beyond the first `named` is scored only if a mask has it, and the `ignored` one never.
    explicit MaskScores(int named = INT32_MAX, std::optional<int> ignored = {}) : m_named(named), m_ignored(ignored) {}

    void add(const MaskTally& tally);

    std::int64_t cases() const { return m_cases; }
    std::vector<OutlineScore> classes() const;
    /// "loss", the "accuracy" of all counted pixels, and the means of classes(): "dice", "iou", "case_dice" and
    /// "case_iou". Empty before the first case.
    Metrics metrics() const;

private:
    int m_named;
    std::optional<int> m_ignored;
    std::int64_t m_cases = 0;
    double m_losses = 0;
    std::vector<OutlineScore> m_classes;
};

} // namespace strata
