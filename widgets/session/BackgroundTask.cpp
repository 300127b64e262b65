#include "session/BackgroundTask.h"

#include <QThreadPool>

namespace strata {

BackgroundTask::BackgroundTask(QObject* parent) : QObject(parent), m_pool(new QThreadPool(this))
{
    m_pool->setMaxThreadCount(1);
}

BackgroundTask::~BackgroundTask()
{
    cancel();
    m_pool->waitForDone();
}

void BackgroundTask::cancel()
{
    m_stop.request_stop();
    m_stop = {};
    m_pool->clear();
    m_running = false;
}

void BackgroundTask::start(std::function<Answer(const std::stop_token&)> work)
{
    cancel();
    m_running = true;
    m_pool->start([this, work = std::move(work), stop = m_stop.get_token()] {
        Answer answer;
        try {
            answer = work(stop);
        } catch (const std::exception& error) {
            answer = [this, message = QString::fromUtf8(error.what())] { emit failed(message); };
        } catch (...) {
            answer = [this] { emit failed(tr("Something went wrong, and left no message.")); };
        }
        QMetaObject::invokeMethod(this, [this, stop, answer = std::move(answer)] {
            if (stop.stop_requested())
                return;
            m_running = false;
            answer();
        });
    });
}

} // namespace strata
