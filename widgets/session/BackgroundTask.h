#pragma once

#include <QObject>

#include <functional>
#include <stop_token>

class QThreadPool;

namespace strata {

/// Does work off the window's thread, where only the latest request matters: an older one is never answered.
class BackgroundTask : public QObject {
    Q_OBJECT

public:
    explicit BackgroundTask(QObject* parent = nullptr);
    /// Asks the work to stop, and waits for it.
    ~BackgroundTask() override;

    /// Calls `work(stop_token)` on another thread, then `done(result)` on this one. `work` must hold copies of all
    /// that it reads. Once its token is set, it may return or throw anything.
    template <typename Work, typename Done>
    void run(Work work, Done done)
    {
        start([work = std::move(work), done = std::move(done)](const std::stop_token& stop) -> Answer {
            return [done, result = work(stop)]() mutable { done(std::move(result)); };
        });
    }

    void cancel();
    bool isRunning() const { return m_running; }

signals:
    /// The work threw.
    void failed(const QString& message);

private:
    using Answer = std::function<void()>;

    void start(std::function<Answer(const std::stop_token&)> work);

    QThreadPool* m_pool;
    std::stop_source m_stop;
    bool m_running = false;
};

} // namespace strata
