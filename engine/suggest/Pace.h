#pragma once

#include "compute/Backend.h"
#include "data/Dataset.h"
#include "graph/FineTuning.h"

/// How fast this machine is, found by running the real thing for a moment.
namespace strata {

/// These are all seconds for one sample.
struct Pace {
    /// It is 0 unless a frozen front is cached, and then the next two are of the rest.
    double front = 0;
    double training = 0;
    double scoring = 0;
    /// To read and augment a sample the first time, and then again.
    double firstLoading = 0;
    double loading = 0;
};

/// Each of these measures for about `seconds`, after a first pass that does not count.
/// The model's weights and inputs are made up, which takes the same time.
Pace paceOfModel(Backend& backend, const Experiment& experiment, const std::optional<FrontAndRest>& cached,
                 double seconds, const Progress& progress);
/// The model runs on one sample at a time, as a frozen front does.
double secondsToPredict(Backend& backend, const Model& model, double seconds, const Progress& progress);
/// Adds the two times of loading.
Pace withLoading(Pace pace, const Dataset& dataset, const Training& training, double seconds, const Progress& progress);

} // namespace strata
