#pragma once

#include "data/Loader.h"
#include "runs/Pacer.h"
#include "runs/Preparation.h"
#include "runs/RunWriter.h"
#include "runs/StepSums.h"
#include "runs/Validation.h"

namespace strata {

/// Steps, validates and saves until the run ends, and tells the run folder and the observer alike.
class TrainingLoop {
public:
    TrainingLoop(Preparation& preparation, RunWriter& writer, Pacer& pacer, RunObserver& observer);

    /// Never throws: however it ends, the record says so.
    RunRecord run(const Hurdles& hurdles);

private:
    void trainToTheEnd(const Hurdles& hurdles);
    void step(Loader& loader);
    const Batch& nextBatch(Loader& loader);
    void showProgress(const StepSums& step);
    void showStatistics();
    void logSpeed();

    Scores validate(Validation& validation);
    void closeEpoch(const Scores& scores);
    void stopIfBehind(const Hurdles& hurdles);
    bool checkpointIsDue(bool epochEnds) const;
    void save(const Scores& scores = {});
    void close(RunState state, const std::string& failure);

    void log(const std::string& metric, double value);
    void say(RunMessage::Level level, const std::string& text);

    Preparation& m_preparation;
    RunWriter& m_writer;
    Pacer& m_pacer;
    RunObserver& m_observer;
    const std::function<void()> m_poll;

    RunRecord m_record;
    RunPosition m_position;
    /// Of the last checkpoint.
    std::optional<RunPosition> m_saved;

    StepSums m_recent;
    StepSums m_sinceSpeedLogged;
    double m_validationSeconds = 0;
    double m_statisticsDue = 0;
};

} // namespace strata
