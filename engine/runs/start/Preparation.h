#pragma once

#include "compute/Backend.h"
#include "data/Dataset.h"
#include "parallel/ReplicaLayout.h"
#include "runs/start/RunRequest.h"
#include "runs/start/StartState.h"
#include "training/Trainer.h"

namespace strata {

/// All that a run trains with, made before anything is written. It belongs to the thread that made it.
class Preparation {
public:
    /// Throws InputError for whatever would keep the run from starting. `progress` may throw, to cancel.
    explicit Preparation(const RunRequest& request, const Progress& progress = {});

    /// With absolute paths, and with the classes, alphabet and scaling that the data gave.
    const Experiment& experiment() const { return m_experiment; }
    const Dataset& dataset() const { return m_dataset; }
    const RunLength& length() const { return m_length; }
    const ReplicaLayout& layout() const { return m_layout; }
    /// On the first device of the layout.
    Trainer& trainer() { return m_trainer; }

    /// Where the trainer stands: at step 0, or at the checkpoint that the request goes on from.
    const StartState& start() const { return m_start; }
    /// A history and a set of tensors are too large to keep for the whole run.
    void forgetStart() { m_start = {}; }

    /// Loads `training.init`, if there is one. The constructor does this unless the run goes on from another.
    void applyStartingWeights();

private:
    Plan m_plan;
    ReplicaLayout m_layout;
    std::unique_ptr<Backend> m_backend;
    Dataset m_dataset;
    Experiment m_experiment;
    RunLength m_length;
    Trainer m_trainer;
    StartState m_start;
};

/// "a, b, c", and of a long list only the start.
std::string listOfNames(const std::vector<std::string>& names);

} // namespace strata
