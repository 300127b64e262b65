#pragma once

#include "diagnostics/Diagnosis.h"
#include "experiment/Training.h"

/// What the curves of the losses give away.
namespace strata {

/// The training loss of a whole run in a fixed amount of memory: as the run grows, neighbouring steps are pooled.
class LossTrail {
public:
    /// Steps count from 1.
    void add(std::int64_t step, double loss);
    /// Over the steps after `from` up to `to`, and those pooled with them. NaN if there are none.
    double mean(std::int64_t from, std::int64_t to) const;
    /// Over the last tenth of the steps up to `step`.
    double at(std::int64_t step) const;

private:
    struct Pool {
        double sum = 0;
        double count = 0;
    };

    std::vector<Pool> m_pools;
    std::int64_t m_stepsPerPool = 1;
};

/// After `step` steps. `chance` is ChanceLoss::value().
std::optional<Diagnosis> stuckAtChance(const LossTrail& trail, std::int64_t step, double chance,
                                       const Training& training);

/// The validation loss of a run, as far as it tells of overfitting.
class ValidationTrail {
public:
    void add(std::int64_t step, double loss);
    std::optional<Diagnosis> overfitting(const LossTrail& training, double chance, std::int64_t stepsPerEpoch) const;
    /// The step of the lowest loss so far.
    std::int64_t bestStep() const { return m_lowest ? m_lowest->step : 0; }

private:
    struct Point {
        std::int64_t step = 0;
        double loss = 0;
    };

    std::optional<Point> m_lowest;
    Point m_latest;
    /// The latest validations in a row that were clearly above the lowest.
    int m_worse = 0;
};

} // namespace strata
