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
    /// Sees each layer's output as it is recorded, may add instructions, and returns what the next layer gets.
    using Tap = std::function<Variable(Tape&, const PlannedLayer&, const Variable&)>;

    /// Where the backward pass leaves the weights' gradients, laid out like Parameters::trainable().
    std::optional<View> gradients;
    /// Batch norm goes by the batch's own statistics, unless it is frozen.
    bool batchStatistics = false;
    /// With one, dropout drops.
    std::optional<std::uint64_t> dropoutSeed;
    /// Leaves out a sigmoid or softmax at the end of the model, for a loss that applies it itself.
    bool logits = false;
    /// See Rewrites.h. A tap turns them off, since they pass over some layers' outputs.
    bool rewrites = true;
    Tap tap;
    /// With replicas, batch statistics and gradients are those of the whole batch.
    Collective* replicas = nullptr;

    static Recipe training(View gradients, std::uint64_t seed, bool rewrites = true)
    {
        return {.gradients = gradients, .batchStatistics = true, .dropoutSeed = seed, .rewrites = rewrites};
    }
};

} // namespace strata
