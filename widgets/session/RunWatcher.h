#pragma once

#include "runner/RunData.h"
#include "runs/RunFollower.h"

#include <QObject>

class QTimer;

namespace strata {

class BackgroundTask;

/// Loads a stored run in the background, and keeps it up to date should another process write it.
class RunWatcher : public QObject {
    Q_OBJECT

public:
    explicit RunWatcher(QObject* parent = nullptr);

    /// Leaves the run that it watched once the new one has been loaded.
    void watch(const std::filesystem::path& folder);
    void stop();

    /// Null while it watches none.
    std::shared_ptr<const RunData> run() const { return m_run; }

signals:
    /// run() is another: the one asked for, or the same one again after a resume has cut it back.
    void loaded();
    void advanced();
    /// A run could not be loaded, or one that was training can no longer be read.
    void failed(const QString& reason);

private:
    void poll(const RunFollower& follower);
    void take(RunNews news);
    void fail(const QString& reason);

    BackgroundTask* m_reading;
    QTimer* m_pause;
    std::optional<RunFollower> m_follower;
    std::shared_ptr<RunData> m_run;
    bool m_reportsFailure = false;
};

} // namespace strata
