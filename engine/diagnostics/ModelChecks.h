#pragma once

#include "diagnostics/Diagnosis.h"
#include "diagnostics/ProbeBatches.h"
#include "network/Parameters.h"

namespace strata {

/// Settles a suspicion by running the model on a few batches of training samples. It changes nothing.
class ModelChecks {
public:
    /// The first three must outlive it.
    ModelChecks(const Experiment& experiment, const Dataset& dataset, Parameters& weights, ProbeBatches::Warn warn);

    /// `chance` is ChanceLoss::value(), the scale of this task's losses. `poll` may block or throw.
    std::optional<Diagnosis> batchNormGap(double chance, const std::function<void()>& poll) const;
    /// For data with classes, under one of the cross-entropies.
    std::optional<Diagnosis> singleClass(const std::function<void()>& poll) const;
    std::optional<Diagnosis> deadUnits() const;

private:
    ProbeBatches probeBatches(ProbeBatches::Draw draw = ProbeBatches::Draw::AtRandom) const;

    const Experiment& m_experiment;
    const Dataset& m_dataset;
    Parameters& m_weights;
    ProbeBatches::Warn m_warn;
};

} // namespace strata
