#pragma once

#include "data/transforms/Stages.h"
#include "diagnostics/Diagnosis.h"

#include <cstdint>

namespace strata {

/// Totals over the steps that a process has taken. The difference of two is a stretch of the run.
struct StepTimes {
    std::int64_t steps = 0;
    /// With the waiting.
    double seconds = 0;
    double secondsWaited = 0;
    StageSeconds stages;

    StepTimes since(const StepTimes& earlier) const;
};

/// Tells when training waits for its data for long, rather than through one hiccup of the disk.
class InputGauge {
public:
    /// After each step.
    std::optional<Diagnosis> read(const StepTimes& totals);

private:
    StepTimes m_stretchBegan;
    StepTimes m_slowSince;
    int m_slowStretches = 0;
};

} // namespace strata
