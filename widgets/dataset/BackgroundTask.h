#pragma once

#include "data/Progress.h"

#include <QFutureWatcher>
#include <QThreadPool>

#include <functional>

namespace strata {

/// Runs one piece of work at a time off the window's thread. Only the latest counts: starting anew cancels the last.
class BackgroundTask : public QObject {
    Q_OBJECT

public:
    /// Runs on the window's thread, unless the work was cancelled.
    using Delivery = std::function<void()>;
    /// Runs on another thread, so it must own all that it reads. It is cancelled through its Progress.
    using Work = std::function<Delivery(const Progress&)>;

    explicit BackgroundTask(QObject* parent = nullptr);
    /// Cancels the work and waits for it.
    ~BackgroundTask() override;

    void start(Work work);
    void cancel();
    bool isRunning() const { return m_running; }

signals:
    void runningChanged(bool running);
    /// `share` is from 0 to 1, or negative where it is not known.
    void progressed(const QString& text, double share);
    /// The work threw.
    void failed(const QString& message);

private:
    void setRunning(bool running);

    QThreadPool m_threads;
    QFutureWatcher<Delivery> m_watcher;
    bool m_running = false;
};

} // namespace strata
