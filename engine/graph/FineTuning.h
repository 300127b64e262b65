#pragma once

#include "graph/Plan.h"

#include <optional>

namespace strata {

/// How much of a pretrained model learns. The head is the last layer with tensors, and the stages are the layers with
/// tensors before it. Only layers that lie in no container count.
enum class FineTuning { Head, LastStages, All };

/// Sets `frozen` and `rate_scale` on every stage. Those that learn do so more slowly the earlier they come.
Model withFineTuning(Model model, FineTuning depth);
/// Returns none for a model that has been frozen or scaled in another way, or not at all.
std::optional<FineTuning> fineTuningOf(const Model& model);

/// A model cut in two, where the first part always gives the same for the same sample. Tensors keep their names.
struct FrontAndRest {
    Model front;
    /// Its input is the front's output.
    Model rest;
};

/// Cuts as late as it can. Returns none if the front would hold little of the model's work.
std::optional<FrontAndRest> cutAfterFrozenFront(const Model& model);

} // namespace strata
