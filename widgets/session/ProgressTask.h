#pragma once

#include "core/Progress.h"
#include "session/BackgroundTask.h"

namespace strata {

/// A BackgroundTask for the data library's functions, which report and are cancelled through a Progress.
class ProgressTask : public QObject {
    Q_OBJECT

public:
    /// Runs on the window's thread, unless the work was cancelled.
    using Delivery = std::function<void()>;
    /// Runs on another thread, so it must own all that it reads.
    using Work = std::function<Delivery(const Progress&)>;

    explicit ProgressTask(QObject* parent = nullptr);

    /// Cancels earlier work.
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
    Progress progressFor(const std::stop_token& stop);
    void setRunning(bool running);

    BackgroundTask m_task;
    bool m_running = false;
};

} // namespace strata
