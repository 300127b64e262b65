#pragma once

#include "core/Batch.h"
#include "experiment/Training.h"
#include "network/Mode.h"
#include "network/Parameters.h"
#include "network/Recipe.h"
#include "tasks/Meter.h"

#include <functional>
#include <memory>

namespace strata {

/// What a pass that trains nothing computes.
Recipe recipeFor(Mode mode, const Training& training);

/// Runs a model without changing it: by default with no dropout, and batch norm on its running statistics.
class Evaluator {
public:
    /// Gets each batch with its samples' predictions and scores.
    using OnBatch = std::function<void(const Batch&, const std::vector<Prediction>&, const std::vector<SampleScore>&)>;

    /// It reads `weights` as they are at each call. Batches may have any size.
    Evaluator(Parameters& weights, const Model& model, const Training& training, Mode mode = {});
    ~Evaluator();

    /// The batch may have another shape than the model's input, if the same tensors fit it.
    std::vector<Prediction> predict(const Batch& batch);
    /// Valid until the next call of any kind.
    std::span<const float> logits(const Batch& batch, const std::function<void()>& betweenLayers = {});
    const Training& training() const;

    /// Scores batches until `next` returns null. `betweenLayers` may block or throw.
    Metrics score(const std::function<const Batch*()>& next, const std::function<void()>& betweenLayers = {},
                  const OnBatch& onBatch = {});
    /// Scores answers that need no model: `next` gives batches of labels, and fills in the logits for each.
    Metrics scoreAnswers(const std::function<const Batch*(std::vector<float>& logits)>& next, const Shape& output);

private:
    struct Parts;
    std::unique_ptr<Parts> m_parts;
};

} // namespace strata
