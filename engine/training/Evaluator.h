#pragma once

#include "core/Batch.h"
#include "model/Training.h"
#include "network/Parameters.h"
#include "training/Tally.h"

#include <functional>
#include <memory>

namespace strata {

struct Prediction {
    /// The best class; the outputs that are on, for binary_cross_entropy; the characters, from 1, for ctc.
    /// Empty for mse.
    std::vector<int> labels;
    /// Probabilities, or for mse the raw outputs. Empty for ctc.
    std::vector<float> outputs;
    /// The probability of `labels`. None for mse.
    std::optional<double> confidence;
};

/// Runs a model without changing it: no dropout, and batch norm on its running statistics.
class Evaluator {
public:
    /// It reads `weights` as they are at each call. Batches may have any size.
    Evaluator(Parameters& weights, const Model& model, const Training& training);
    ~Evaluator();

    /// The batch may have another shape than the model's input, if the same tensors fit it.
    std::vector<Prediction> predict(const Batch& batch);

    /// Scores batches until `next` returns null. `betweenLayers` may block or throw.
    Metrics score(const std::function<const Batch*()>& next, const std::function<void()>& betweenLayers = {});

private:
    struct Parts;
    std::unique_ptr<Parts> m_parts;
};

} // namespace strata
