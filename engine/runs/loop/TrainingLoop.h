#pragma once

#include "data/Loader.h"
#include "diagnostics/Recalibration.h"
#include "diagnostics/Watcher.h"
#include "parallel/Replicas.h"
#include "runs/loop/Speedometer.h"
#include "runs/loop/Validation.h"
#include "runs/start/FrozenFront.h"
#include "runs/start/Preparation.h"
#include "runs/store/Orders.h"

namespace strata {

/// Steps, obeys orders, validates and saves until the run ends.
/// What is due after a step follows from the position alone, so a run goes on alike from any checkpoint.
class TrainingLoop {
public:
    /// Writes the run's folder, once all else has been allocated. `lock` is that of a resumed run.
    TrainingLoop(const RunRequest& request, Preparation& preparation, std::optional<RunLock> lock, Pacer& pacer,
                 RunObserver& observer);

    /// Never throws: however it ends, the record says so.
    RunRecord run();

private:
    /// What was asked for at this step, beside what is due.
    struct OrderedActions {
        bool recalibration = false;
        bool validation = false;
        bool checkpoint = false;
        bool stop = false;
    };

    const Training& training() const { return m_preparation.experiment().training; }
    /// These two are what the trainer works on, which after a frozen front is the rest of the model and its inputs.
    const Experiment& trained() const { return m_front ? m_front->experiment() : m_preparation.experiment(); }
    const Dataset& dataset() const { return m_front ? m_front->dataset() : m_preparation.dataset(); }
    Trainer& trainer() { return m_preparation.trainer(); }
    double takeSecondsInFront() { return m_front ? m_front->takeSeconds() : 0; }
    bool isEvery(const char* setting) const;

    void trainToTheEnd();
    void step(Loader& loader);
    const Batch& nextBatch(Loader& loader);
    void showStatistics();
    void report(const std::vector<Diagnosis>& diagnoses);
    [[noreturn]] void diverge(const std::string& symptom, const Batch* batch = nullptr);

    OrderedActions obeyOrders();
    void setRate(double rate);
    void followRateChanges();

    /// All that follows a step. True once the run is over.
    bool settle(const OrderedActions& ordered);
    void resetMovingAverages();
    void recalibrate();
    /// False if there is nothing to validate, or that has been done at this step.
    bool validate(bool isRegular);
    void acknowledge(const OrderedActions& ordered);
    void closeEpoch();
    void compareWithBaseline();
    void stopIfBehind();
    bool checkpointIsScheduled(bool epochEnds) const;
    bool checkpointIsDue(bool epochEnds) const;
    void save();

    const RunRequest& m_request;
    Preparation& m_preparation;
    Pacer& m_pacer;
    RunObserver& m_observer;
    RunPosition m_position;
    /// Of a validation at this step, if there was one.
    Scores m_scores;
    /// As the last checkpoint has them.
    std::optional<std::pair<RunPosition, Scores>> m_saved;

    const ScoringHooks m_hooks;
    /// It is null unless the outputs of a frozen front are kept.
    const std::unique_ptr<FrozenFront> m_front;
    Replicas m_replicas;
    Recalibration m_recalibration;
    Validation m_validation;
    Watcher m_watcher;
    RunWriter m_writer;
    Journal m_journal;
    Speedometer m_speedometer;
    double m_statisticsDue = 0;
    /// None until the first validation of masks, and for an observer that wants none.
    std::optional<MaskPreviews> m_previews;
};

} // namespace strata
