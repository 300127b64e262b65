#pragma once

#include "data/Loader.h"
#include "diagnostics/Diagnosis.h"
#include "diagnostics/Recalibration.h"
#include "diagnostics/Snapshot.h"
#include "training/Trainer.h"

namespace strata {

/// Looks into a run as it trains, and diagnoses it. It changes nothing that a step depends on, and raises each topic
/// once, until it withdraws that. With `training.monitoring` off it does nothing but explain a divergence.
class Watcher {
public:
    /// The dataset, the trainer and its recalibration must outlive it. `poll` is called between layers, and may block
    /// or throw. `warn` is told of each sample that is left out.
    Watcher(const Experiment& experiment, const Dataset& dataset, Trainer& trainer, Recalibration& recalibration,
            const RunLength& length, std::function<void()> poll, std::function<void(const std::string&)> warn);
    ~Watcher();

    /// For a run that goes on from a checkpoint: its rows of metrics.csv, each metric's in the order of their steps,
    /// and its findings. What is of no use here is ignored.
    void recall(std::string_view metric, std::int64_t step, double value);
    void recallFinding(std::string_view topic, std::int64_t step);

    struct Step {
        const Batch& batch;
        /// The one that made the batch.
        const Loader& loader;
        double loss = 0;
        /// Running time, with the wait for the batch.
        double seconds = 0;
        double secondsWaited = 0;
    };

    struct Report {
        std::optional<Snapshot> snapshot;
        std::vector<Diagnosis> diagnoses;
    };

    /// Right before Trainer::step(), and after one whose loss was finite. Neither calls `poll`.
    void beforeStep();
    Report afterStep(const Step& step);

    /// After each validation, with its values by their names in metrics.csv. Where nothing validates, call it with
    /// none at the end of each epoch. It may score a few batches.
    std::vector<Diagnosis> afterValidation(const std::map<std::string, double>& values);

    struct Breakdown {
        /// "The loss is NaN"
        std::string symptom;
        std::int64_t step = 0;
        /// The batch whose loss was not finite. Null if the symptom showed elsewhere.
        const Batch* batch = nullptr;
        /// The step of the last sound checkpoint.
        std::optional<std::int64_t> checkpoint;
    };

    /// Finds the first layer that is not finite. It never calls `poll`, and does not throw if it cannot look.
    Diagnosis explain(const Breakdown& breakdown);

private:
    struct Parts;
    std::unique_ptr<Parts> m_parts;
};

} // namespace strata
