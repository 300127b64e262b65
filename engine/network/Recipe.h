#pragma once

#include "compute/Collective.h"

#include <functional>
#include <optional>

namespace strata {

class Tape;
struct PlannedLayer;
struct Variable;

/// What a Network is to compute. The default is evaluation, which keeps no activations.
struct Recipe {
    /// A hook sees each layer's output as it is recorded, may add instructions, and returns what later layers read.
    using Hook = std::function<Variable(Tape&, const PlannedLayer&, const Variable&)>;

    /// Where the backward pass leaves the weights' gradients, laid out like Parameters::trainable().
    std::optional<View> gradients;
    /// Batch norm goes by the batch's own statistics, unless it is frozen.
    bool batchStatistics = false;
    /// Dropout drops only if it has a seed.
    std::optional<std::uint64_t> dropoutSeed;
    /// A sigmoid or softmax at the end of the model is left out, for a loss that applies it itself.
    bool logits = false;
    /// A hook turns fusions off, since they pass over some layers' outputs.
    bool fusions = true;
    Hook hook;
    /// With replicas, batch statistics and gradients are those of the whole batch.
    Collective* replicas = nullptr;
    /// A training step whose arena has more floats than this remakes values rather than keep them, if that saves a
    /// third.
    std::int64_t thriftyAbove = 1 << 26;

    bool fuses() const { return fusions && !hook; }

    static Recipe training(View gradients, std::uint64_t seed, bool fusions = true)
    {
        return {.gradients = gradients, .batchStatistics = true, .dropoutSeed = seed, .fusions = fusions};
    }
};

} // namespace strata
