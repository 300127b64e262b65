#pragma once

#include "data/Dataset.h"
#include "evaluation/Resampling.h"
#include "runs/store/TrainedModel.h"

namespace strata {

/// Two models on the same samples.
struct PairedTest {
    Split split = Split::Test;
    std::string metric;
    std::int64_t samples = 0;
    std::array<double, 2> scores{};
    /// The second's less the first's.
    Estimate difference;
    /// The chance of a difference at least as large, if the two were equally good.
    double p = 1;

    bool isSignificant() const { return p < 0.05; }
    /// A few sentences that call the models by these names.
    std::string describe(const std::string& first, const std::string& second) const;
};

/// Scores both on the split, or on validation in place of a test split that they lack. It swaps their results for whole
/// groups at random, to see how often that parts them as far. Throws InputError unless they hold out the same samples.
PairedTest compareModels(const TrainedModel& first, const TrainedModel& second, Split split,
                         const Progress& progress = {});

} // namespace strata
