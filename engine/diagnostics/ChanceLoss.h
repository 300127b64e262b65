#pragma once

#include "core/Batch.h"
#include "experiment/Training.h"
#include "tasks/Loss.h"

namespace strata {

/// The lowest loss that a model can reach without looking at its input, estimated from the labels of some batches.
class ChanceLoss {
public:
    ChanceLoss(const Training& training, const Shape& output);

    /// Costs nothing once it has seen enough.
    void add(const Batch& batch);
    /// 0 before the first batch.
    double value() const;
    /// Whether it has seen enough labels to judge a run by.
    bool isSettled() const;

private:
    void addMasks(const Batch& batch);

    const TaskType* m_task;
    double m_smoothing;
    std::vector<double> m_classWeights;
    std::int64_t m_batches = 0;
    LabelTotals m_totals;
};

} // namespace strata
