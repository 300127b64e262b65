#pragma once

#include "compute/Backend.h"
#include "core/Batch.h"
#include "experiment/Training.h"

namespace strata {

/// The task's loss, on a device.
class LossFunction {
public:
    LossFunction(Backend& backend, const Training& training);

    /// Scores a batch by its labels and, unless `gradient` is empty, writes that of the mean loss.
    /// `output` is one sample's shape in `logits`.
    const std::vector<SampleScore>& score(const Batch& batch, const Shape& output, View logits, View gradient = {});

private:
    Backend* m_backend;
    /// As the loss stands for it. A model that labels every pixel may make it another.
    const TaskType* m_task;
    float m_smoothing;
    std::unique_ptr<Buffer> m_classWeights;
    std::unique_ptr<Buffer> m_exchange;
    std::vector<SampleScore> m_results;
};

} // namespace strata
