#include "dataset/BackgroundTask.h"

#include <QtConcurrentRun>

namespace strata {

namespace {

struct Cancelled {};

/// A future's progress value may only grow, so it counts the reports, and the text carries the share before a space.
Progress progressOf(QPromise<BackgroundTask::Delivery>& promise)
{
    return [&promise, reports = 0](std::string_view task, std::int64_t done, std::int64_t total) mutable {
        if (promise.isCanceled())
            throw Cancelled();
        const double share = total > 0 ? static_cast<double>(done) / static_cast<double>(total) : -1;
        promise.setProgressValueAndText(++reports, QString::number(share) + ' ' + QString::fromUtf8(task));
    };
}

} // namespace

BackgroundTask::BackgroundTask(QObject* parent) : QObject(parent)
{
    // Cancelled work may take a moment to notice, and must not hold up what replaces it.
    m_threads.setMaxThreadCount(2);
    connect(&m_watcher, &QFutureWatcherBase::progressTextChanged, this, [this](const QString& text) {
        if (m_running && !text.isEmpty())
            emit progressed(text.section(' ', 1), text.section(' ', 0, 0).toDouble());
    });
    connect(&m_watcher, &QFutureWatcherBase::finished, this, [this] {
        if (!m_running || m_watcher.isCanceled())
            return;
        const Delivery deliver = m_watcher.result();
        setRunning(false);
        deliver();
    });
}

BackgroundTask::~BackgroundTask()
{
    m_watcher.cancel();
    m_threads.waitForDone();
}

void BackgroundTask::start(Work work)
{
    m_watcher.cancel();
    m_watcher.setFuture(QtConcurrent::run(&m_threads, [this, work = std::move(work)](QPromise<Delivery>& promise) {
        try {
            promise.addResult(work(progressOf(promise)));
        } catch (const Cancelled&) {
            return;
        } catch (const std::exception& error) {
            promise.addResult(Delivery([this, message = QString::fromUtf8(error.what())] { emit failed(message); }));
        }
    }));
    setRunning(true);
}

void BackgroundTask::cancel()
{
    m_watcher.cancel();
    setRunning(false);
}

void BackgroundTask::setRunning(bool running)
{
    if (std::exchange(m_running, running) != running)
        emit runningChanged(running);
}

} // namespace strata
