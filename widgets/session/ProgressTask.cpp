#include "session/ProgressTask.h"

#include <QDeadlineTimer>

namespace strata {

namespace {

constexpr int millisecondsBetweenReports = 50;

struct Cancelled {};

} // namespace

ProgressTask::ProgressTask(QObject* parent) : QObject(parent)
{
    connect(&m_task, &BackgroundTask::failed, this, [this](const QString& message) {
        setRunning(false);
        emit failed(message);
    });
}

void ProgressTask::start(Work work)
{
    m_task.run([this, work = std::move(work)](const std::stop_token& stop) { return work(progressFor(stop)); },
               [this](const Delivery& deliver) {
                   setRunning(false);
                   deliver();
               });
    setRunning(true);
}

void ProgressTask::cancel()
{
    m_task.cancel();
    setRunning(false);
}

Progress ProgressTask::progressFor(const std::stop_token& stop)
{
    return [this, stop, next = QDeadlineTimer()](std::string_view task, std::int64_t done, std::int64_t total) mutable {
        if (stop.stop_requested())
            throw Cancelled();
        if (!next.hasExpired())
            return;
        next.setRemainingTime(millisecondsBetweenReports);
        const double share = total > 0 ? static_cast<double>(done) / static_cast<double>(total) : -1;
        QMetaObject::invokeMethod(this, [this, stop, text = QString::fromUtf8(task), share] {
            if (!stop.stop_requested())
                emit progressed(text, share);
        });
    };
}

void ProgressTask::setRunning(bool running)
{
    if (std::exchange(m_running, running) != running)
        emit runningChanged(running);
}

} // namespace strata
