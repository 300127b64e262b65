#pragma once

#include "graph/Plan.h"
#include "settings/Settings.h"
#include "tasks/TaskType.h"

#include <vector>

namespace strata {

/// loss, batch_size, epochs, steps, seed, shuffle, init, checkpoint_every, clip_norm, weight_average,
/// label_smoothing, class_weights, top_k, beam_width and precision.
const Schema& trainingSchema();
/// sgd, adam, adamw and rmsprop.
const std::vector<Schema>& optimizerCatalogue();
/// constant, piecewise, exponential, cosine, one_cycle and plateau.
const std::vector<Schema>& scheduleCatalogue();

/// The `training` section of an experiment.
struct Training {
    Settings settings{trainingSchema()};
    Settings optimizer{*findSchema(optimizerCatalogue(), "adam")};
    Settings learningRate{*findSchema(scheduleCatalogue(), "constant")};
    /// In the runs of format 1, the loss applied its sigmoid or softmax even after a layer that had done so.
    bool hasFormat1Conventions = false;

    /// The task that the loss stands for by itself, which tells its settings and its activation.
    const TaskType& task() const;
    /// The task of this model, which tells its labels too.
    const TaskType& task(const Plan& plan) const;
    /// Whether the loss applies a sigmoid or softmax, in place of the one that the model may end in.
    bool takesLogits() const { return !task().traits.activation.empty() && !hasFormat1Conventions; }
    int batchSize() const { return static_cast<int>(settings.integer("batch_size")); }
    std::uint64_t seed() const { return settings.integer("seed"); }
    /// Values that the optimizer keeps for each trainable value.
    int optimizerSlots() const;

    bool operator==(const Training&) const = default;
};

struct RunLength {
    std::int64_t stepsPerEpoch = 1;
    std::int64_t steps = 0;
};

/// Ends at the first of `epochs` and `steps`. With neither, which is a problem, it has no steps.
RunLength runLength(const Training& training, std::int64_t trainingSamples);

std::vector<TrainingProblem> trainingProblems(const Training& training, const Plan& plan);

/// Throws the first problem of the plan, or else of the settings, as an InputError.
void requireSound(const Training& training, const Plan& plan);

} // namespace strata
