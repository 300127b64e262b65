#pragma once

#include "core/Tensors.h"
#include "settings/Settings.h"

namespace strata {

/// The part of the `plateau` schedule that cannot be planned: the cuts that the losses have brought so far.
class Plateau {
public:
    explicit Plateau(Settings schedule) : m_schedule(std::move(schedule)) {}

    void observe(double loss);
    /// What the planned rate is multiplied by.
    double factor() const;

    Tensors saveState() const;
    void restoreState(const Tensors& state);

private:
    Settings m_schedule;
    /// A float, as a checkpoint holds it, so that a restored run makes the same comparisons.
    float m_lowest = std::numeric_limits<float>::infinity();
    int m_epochsWaited = 0;
    int m_cuts = 0;
};

} // namespace strata
