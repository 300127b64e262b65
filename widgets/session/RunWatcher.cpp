#include "session/RunWatcher.h"

#include "session/BackgroundTask.h"

#include <QTimer>

namespace strata {

constexpr std::chrono::seconds pollInterval(1);

RunWatcher::RunWatcher(QObject* parent)
    : QObject(parent), m_reading(new BackgroundTask(this)), m_pause(new QTimer(this))
{
    m_pause->setSingleShot(true);
    m_pause->setInterval(pollInterval);
    connect(m_pause, &QTimer::timeout, this, [this] { poll(*m_follower); });
    connect(m_reading, &BackgroundTask::failed, this, &RunWatcher::fail);
}

void RunWatcher::watch(const std::filesystem::path& folder)
{
    m_pause->stop();
    m_reportsFailure = true;
    poll(RunFollower(folder));
}

void RunWatcher::stop()
{
    m_pause->stop();
    m_reading->cancel();
    m_follower.reset();
    m_run.reset();
}

void RunWatcher::poll(const RunFollower& follower)
{
    m_reading->run(
        [follower](const auto&) {
            RunFollower advanced = follower;
            RunNews news = advanced.poll();
            return std::pair(std::move(advanced), std::move(news));
        },
        [this](std::pair<RunFollower, RunNews> answer) {
            m_follower = std::move(answer.first);
            m_pause->start();
            take(std::move(answer.second));
        });
}

void RunWatcher::take(RunNews news)
{
    m_reportsFailure = news.record.state == RunState::Running;
    if (news.experiment)
        m_run = std::make_shared<RunData>(RunData{.folder = m_follower->folder(), .experiment = *news.experiment});
    else if (news.history.empty() && news.record == m_run->record)
        return;
    m_run->record = std::move(news.record);
    m_run->add(std::move(news.history));
    if (news.experiment)
        emit loaded();
    else
        emit advanced();
}

void RunWatcher::fail(const QString& reason)
{
    if (m_follower) // A shared disk may be back in a moment.
        m_pause->start();
    if (std::exchange(m_reportsFailure, false))
        emit failed(reason);
}

} // namespace strata
