#pragma once

#include "data/Dataset.h"
#include "runs/loop/MaskPreviews.h"
#include "runs/store/RunRecord.h"
#include "tasks/Baseline.h"
#include "tasks/MaskScores.h"
#include "training/Evaluator.h"
#include "training/Trainer.h"

namespace strata {

/// What one pass over a subset gave.
struct SubsetScore {
    /// None if no sample could be read.
    Metrics metrics;
    std::int64_t samples = 0;
    /// Empty unless the labels are masks.
    std::vector<OutlineScore> outlines;
};

struct ScoringHooks {
    /// Called between layers. It may block or throw.
    std::function<void()> poll;
    /// Told of each sample that is left out.
    std::function<void(const std::string&)> warn;
    /// May be null.
    MaskPreviews* previews = nullptr;
};

SubsetScore scoreSubset(Evaluator& evaluator, const Dataset& dataset, const Subset& subset, int batchSize,
                        const ScoringHooks& hooks, std::int64_t mostBatches = INT64_MAX);

/// All that a run scores as it goes: the validation split, for the averaged weights too, and the watched subsets.
class Validation {
public:
    /// Its batches are as large as the share of one of so many replicas, for which the device has room.
    Validation(const Experiment& experiment, const Dataset& dataset, Trainer& trainer, int replicas = 1);

    bool empty() const { return m_passes.empty(); }
    /// By their names in metrics.csv. Unless `previews` is null, it gets the masks of the validation split.
    std::map<std::string, double> score(ScoringHooks hooks, MaskPreviews* previews);
    /// That of the validation split, once it has been scored.
    const Baseline& baseline() const { return m_baseline; }

private:
    struct Pass {
        std::string group;
        Evaluator* evaluator;
        const Subset* subset;
    };

    const Dataset& m_dataset;
    int m_batchSize;
    std::optional<Evaluator> m_raw;
    std::optional<Evaluator> m_averaged;
    std::vector<Pass> m_passes;
    Baseline m_baseline;
};

} // namespace strata
