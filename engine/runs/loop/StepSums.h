#pragma once

#include <cmath>

namespace strata {

/// Sums over some training steps, of which speeds and means are ratios.
struct StepSums {
    double steps = 0;
    double samples = 0;
    double seconds = 0;
    double secondsWaited = 0;
    /// The part of the seconds that went into a frozen front, which later epochs are spared.
    double secondsInFront = 0;
    /// Summed over samples.
    double loss = 0;

    /// With a `memory` in seconds, earlier steps fade, so that the ratios follow the present.
    void add(const StepSums& step, double memory = INFINITY)
    {
        const double kept = std::exp(-step.seconds / memory);
        for (const auto sum : {&StepSums::steps, &StepSums::samples, &StepSums::seconds, &StepSums::secondsWaited,
                               &StepSums::secondsInFront, &StepSums::loss})
            this->*sum = kept * this->*sum + step.*sum;
    }
};

} // namespace strata
