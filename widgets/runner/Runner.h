#pragma once

#include "runner/RunData.h"

#include <QDeadlineTimer>
#include <QObject>

#include <memory>

class QTimer;

namespace strata {

class Job;
struct JobEnd;

/// Trains one run at a time, and brings what it reports to the window's thread. It never waits for the engine.
class Runner : public QObject {
    Q_OBJECT

public:
    /// What was last asked for. RunData::progress says when a pause has really begun.
    enum class State { Idle, Running, Paused, Stopping };

    explicit Runner(QObject* parent = nullptr);
    ~Runner() override;

    State state() const { return m_state; }
    /// The run under way, or else the last one. Null before the first.
    std::shared_ptr<const RunData> run() const { return m_run; }

    /// Each does nothing in a state where it has no meaning. A full disk pauses a run, and does not end it.
    void start(RunRequest request);
    void pause();
    void goOn();
    void stop();

signals:
    void stateChanged();
    /// run() has grown. It comes a few times a second, and less often where the window is slow to draw.
    void advanced();
    /// The run's folder exists, and its record is new.
    void recorded();
    /// Comes with advanced().
    void sawStatistics(const std::vector<strata::TensorStatistics>& statistics);
    /// The run ended before anything was written: for `reason`, or with none because it was stopped.
    void abandoned(const QString& reason);

private:
    void setState(State state);
    void drain();
    void announce();
    void finish(const JobEnd& end);

    State m_state = State::Idle;
    std::unique_ptr<Job> m_job;
    std::shared_ptr<RunData> m_run;
    std::optional<std::vector<TensorStatistics>> m_statistics;
    bool m_hasNews = false;
    QDeadlineTimer m_rest;
    QTimer* m_timer;
};

} // namespace strata
