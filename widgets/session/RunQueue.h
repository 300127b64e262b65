#pragma once

#include "sweeps/Sweep.h"

#include <QObject>

#include <memory>

namespace strata {

class BackgroundTask;
class RunLock;
class RunSession;

/// Sweeps that train one run after another, from the top. A single run is a sweep of one. Every change is stored in
/// the runs folder at once, and the queue belongs to the first window that uses it.
class RunQueue : public QObject {
    Q_OBJECT

public:
    /// Reads what was left last time, and waits for start().
    explicit RunQueue(RunSession* session);
    ~RunQueue() override;

    const std::vector<Sweep>& sweeps() const { return m_sweeps; }
    /// Whether it begins the next run whenever nothing trains. Stopping a run ends that, and puts the run back.
    bool isStarted() const { return m_started; }
    /// Whether the run under way is the queue's.
    bool isTraining() const { return m_training; }
    int runsLeft() const;
    /// Why the queue cannot be read or stored. Empty if all is well.
    const QString& problem() const { return m_problem; }

    /// Starts the queue, unless other runs are being held in it. False if there is a problem() with reading it.
    bool add(Sweep sweep);
    void move(int from, int to);
    /// Leaves its runs on the disk. Does nothing while one of them is under way.
    void remove(int sweep);
    /// Puts back the trials that failed or were skipped.
    void retry(int sweep);

    void start();
    /// Lets the run under way end, and begins no other.
    void hold();
    /// Stops the run under way for good, and goes on.
    void skip();

signals:
    void changed();

private:
    struct Place {
        std::size_t sweep;
        std::size_t trial;
    };

    std::optional<Place> find(TrialState state) const;
    Trial& trialAt(Place place) { return m_sweeps[place.sweep].trials[place.trial]; }
    std::filesystem::path file() const;
    bool claim();
    void store();
    void followRunner();
    void advance();
    void conclude();
    void settle(const Trial& ended);

    RunSession* m_session;
    BackgroundTask* m_concluding;
    std::unique_ptr<RunLock> m_lock;
    std::vector<Sweep> m_sweeps;
    QString m_problem;
    /// Why the run under way could not begin.
    QString m_refusal;
    bool m_started = false;
    bool m_training = false;
    bool m_skipping = false;
};

} // namespace strata
