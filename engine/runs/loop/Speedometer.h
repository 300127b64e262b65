#pragma once

#include "runs/loop/Journal.h"
#include "runs/loop/StepSums.h"

namespace strata {

/// Turns the times of steps into the progress that is shown and the speeds that are logged.
class Speedometer {
public:
    /// `validateEvery` is in steps, and 0 for a run that validates only after each epoch.
    Speedometer(Pacer& pacer, Journal& journal, std::int64_t validateEvery)
        : m_pacer(pacer), m_journal(journal), m_validateEvery(validateEvery)
    {
    }

    /// `frontSecondsLeft` is what a frozen front will still take.
    void addStep(const StepSums& step, const RunPosition& position, double frontSecondsLeft);
    void addValidation(double seconds) { m_validationSeconds = seconds; }
    /// Of the steps since it last did. It also does so by itself every two seconds.
    void logSpeed();

    /// 0 before the first step.
    double secondsPerStep() const { return m_recent.steps > 0 ? m_recent.seconds / m_recent.steps : 0; }

private:
    Pacer& m_pacer;
    Journal& m_journal;
    std::int64_t m_validateEvery;
    StepSums m_recent;
    StepSums m_sinceLogged;
    double m_validationSeconds = 0;
};

} // namespace strata
