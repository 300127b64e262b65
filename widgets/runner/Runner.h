#pragma once

#include "runner/RunData.h"

#include <QObject>

#include <chrono>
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
    /// run() has grown. It comes ten times a second, for the curves, and less often where the window is slow to draw.
    void measured();
    /// Follows measured() twice a second, which is as often as figures can be read, and at once for a pause or the end.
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
    void announce(bool urgent);
    void finish(const JobEnd& end);

    State m_state = State::Idle;
    std::unique_ptr<Job> m_job;
    std::shared_ptr<RunData> m_run;
    std::optional<std::vector<TensorStatistics>> m_statistics;
    /// Whether there is news that measured(), and that advanced(), has not told.
    bool m_curvesLag = false;
    bool m_figuresLag = false;
    std::chrono::steady_clock::time_point m_curvesDue;
    std::chrono::steady_clock::time_point m_figuresDue;
    QTimer* m_timer;
};

} // namespace strata
