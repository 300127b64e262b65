#pragma once

#include "experiment/Training.h"

namespace strata {

/// A setting with which a run starts, but cannot do what it is meant to.
struct TrainingDoubt {
    /// The dotted key within `training`.
    std::string setting;
    std::string message;
    /// It is false where the run may be meant that way, as a trial is.
    bool isCertain = true;
};

/// These need the run's length, and so its data. A run of no steps has none.
std::vector<TrainingDoubt> trainingDoubts(const Training& training, const Plan& plan, const RunLength& length);

} // namespace strata
