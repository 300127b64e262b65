#pragma once

#include "diagnostics/CalibrationSet.h"
#include "training/NormStatistics.h"
#include "training/Trainer.h"

namespace strata {

/// Batch-norm statistics that fit the weights of the moment, raw and averaged, for a run's scores and checkpoints.
/// The trainer keeps its moving averages, so no step depends on when or whether they were measured.
class Recalibration {
public:
    /// How many samples are measured.
    enum class Effort {
        /// A few batches, for a checkpoint that the settings do not foresee, such as that of a stop.
        Brief,
        /// A small share of the work between two validations or checkpoints.
        Regular,
        /// The whole calibration set.
        Thorough
    };

    /// The first three must outlive it. `warn` is told of each sample that is left out.
    Recalibration(const Experiment& experiment, const Dataset& dataset, Trainer& trainer, CalibrationSet::Warn warn);

    /// Whether the model has a batch norm that learns.
    bool isPossible() const { return !m_sets.front().statistics.empty(); }
    /// With that, whether `training.recalibrate` is set.
    bool isOn() const { return isPossible() && m_experiment.training.settings.flag("recalibrate"); }
    /// It follows from the settings, the size of the data and the step, and never from the clock.
    std::int64_t samplesFor(Effort effort) const;

    /// Measures, unless it is off, no step has been taken, or this step has been measured as well already. Returns
    /// whether it did. `poll` is called between layers; if it throws, nothing has changed.
    bool measure(Effort effort, const std::function<void()>& poll = {});
    /// Measures thoroughly, even if it is off, and makes the moving averages start from there. Returns the samples.
    std::int64_t resetMovingAverages(const std::function<void()>& poll = {});

    /// While `work` runs, the trainer's weights hold what was measured at this step, if anything was.
    void apply(const std::function<void()>& work) const;

    /// Trainer::saveState() with what was measured at this step. The moving averages that this displaces have
    /// `movingPrefix` before their names.
    LentTensors checkpointState() const;
    /// The reverse, for Trainer::restoreState(). A batch norm that no longer learns keeps what was measured.
    Tensors trainerState(Tensors stored) const;

    static constexpr std::string_view movingPrefix = "moving/";

private:
    struct WeightSet {
        /// Of its tensors' names in a checkpoint.
        std::string prefix;
        NormStatistics statistics;
        Tensors measured;
    };

    bool isMeasured() const { return m_step == m_trainer.stepsDone(); }
    std::int64_t affordableSamples() const;
    bool measureOn(std::int64_t samples, const std::function<void()>& poll);

    const Experiment& m_experiment;
    const Dataset& m_dataset;
    Trainer& m_trainer;
    CalibrationSet m_calibrationSet;
    /// The raw weights, and then the averaged ones if there are any.
    std::vector<WeightSet> m_sets;
    /// When they were last measured, and on how many samples.
    std::int64_t m_step = -1;
    std::int64_t m_samples = 0;
};

} // namespace strata
