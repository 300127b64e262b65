#pragma once

#include "diagnostics/Diagnosis.h"
#include "diagnostics/Specimens.h"
#include "network/Parameters.h"

namespace strata {

/// Settles a suspicion by running the model on a few batches of training samples. It changes nothing.
class Examiner {
public:
    /// The first three must outlive it.
    Examiner(const Experiment& experiment, const Dataset& dataset, Parameters& weights, Specimens::Warn warn);

    /// `chance` is ChanceLoss::value(), the scale of this task's losses. `poll` may block or throw.
    std::optional<Diagnosis> batchNormGap(double chance, const std::function<void()>& poll) const;
    /// For data with classes, under one of the cross-entropies.
    std::optional<Diagnosis> singleClass(const std::function<void()>& poll) const;
    std::optional<Diagnosis> deadUnits() const;

private:
    Specimens specimens(Specimens::Draw draw = Specimens::Draw::AtRandom) const;

    const Experiment& m_experiment;
    const Dataset& m_dataset;
    Parameters& m_weights;
    Specimens::Warn m_warn;
};

} // namespace strata
