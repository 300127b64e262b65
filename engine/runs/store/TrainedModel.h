#pragma once

#include "graph/Plan.h"
#include "runs/store/RunFolder.h"
#include "runs/store/Weights.h"

namespace strata {

/// One checkpoint's weights, with the experiment that gives them meaning. It needs nothing outside its run.
struct TrainedModel {
    Experiment experiment;
    Plan plan;
    std::int64_t step = 0;
    /// One for each tensor of the plan, in its shape.
    Tensors weights;
    std::filesystem::path run;
    /// False if `overrides` have changed the data on purpose.
    bool hasOwnData = true;
};

/// `checkpoint` is "best", "last" or a step. Throws InputError, also if `overrides` make the model need other weights.
TrainedModel loadTrainedModel(const RunFolder& run, const std::string& checkpoint, WeightKind kind,
                              const std::vector<std::string>& overrides = {});

/// Picks the plan's tensors from those that `file` gave. Throws InputError if one is missing or has another shape.
Tensors weightsFor(const Plan& plan, Tensors stored, const std::filesystem::path& file);

} // namespace strata
