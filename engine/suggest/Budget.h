#pragma once

#include "suggest/Candidate.h"
#include "suggest/Pace.h"

namespace strata {

/// How long a candidate trains.
struct Length {
    /// It is whole, unless there is no time for even one.
    double epochs = 1;
    int views = 1;
    double seconds = 0;
};

/// As long as is enough, or else as fits into `seconds`.
Length lengthWithin(double seconds, const Candidate& candidate, const DataFacts& facts, const Pace& pace);

/// Whether the candidate gets what it needs to be the best choice.
bool suffices(const Length& length, const Candidate& candidate);

/// Sets the epochs or steps, the warm-up, the views and how often it is saved.
Experiment withLength(const Candidate& candidate, const DataFacts& facts, const Length& length);

} // namespace strata
