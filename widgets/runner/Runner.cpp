#include "runner/Runner.h"

#include "runs/Job.h"

#include <QCoreApplication>
#include <QElapsedTimer>
#include <QTimer>

#include <algorithm>

namespace strata {
namespace {

using namespace std::chrono_literals;

constexpr auto drainInterval = 40ms;

/// Training keeps every core busy and its threads wait for each other, so any time spent drawing is taken from it.
/// After showing news, the window therefore rests this many times as long as that took.
constexpr int restPerWork = 150;
constexpr std::chrono::nanoseconds shortestRest = 200ms;
constexpr std::chrono::nanoseconds longestRest = 2s;

} // namespace

Runner::Runner(QObject* parent) : QObject(parent), m_timer(new QTimer(this))
{
    m_timer->setInterval(drainInterval);
    connect(m_timer, &QTimer::timeout, this, &Runner::drain);
}

Runner::~Runner() = default;

void Runner::start(RunRequest request)
{
    if (m_state != State::Idle)
        return;
    m_run = std::make_shared<RunData>(
        RunData{.folder = request.folder, .experiment = request.experiment, .progress = RunProgress{}});
    request.waitsForSpace = true;
    m_job = std::make_unique<Job>(std::move(request));
    m_rest = {};
    m_timer->start();
    setState(State::Running);
}

void Runner::pause()
{
    if (m_state != State::Running)
        return;
    m_job->pause();
    setState(State::Paused);
}

void Runner::goOn()
{
    if (m_state != State::Paused)
        return;
    m_job->goOn();
    setState(State::Running);
}

void Runner::stop()
{
    if (m_state != State::Running && m_state != State::Paused)
        return;
    m_job->stop();
    setState(State::Stopping);
}

void Runner::setState(State state)
{
    m_state = state;
    emit stateChanged();
}

void Runner::drain()
{
    JobUpdate update = m_job->drain();
    m_run->add(std::move(update.history));
    for (const Scalar& scalar : update.scalars)
        m_run->curves[scalar.metric].push_back(scalar.point);
    m_hasNews = m_hasNews || update.progress || update.record || update.statistics || !update.scalars.empty() ||
                !update.messages.empty() || !update.snapshots.empty();
    m_run->add({.messages = std::move(update.messages), .snapshots = std::move(update.snapshots)});
    if (update.statistics)
        m_statistics = std::move(update.statistics);
    if (update.progress) {
        if (update.progress->paused != m_run->progress->paused || m_run->progress->step == 0)
            m_rest = {};
        m_run->progress = update.progress;
    }
    if (update.record) {
        m_run->record = std::move(*update.record);
        emit recorded();
    }

    if (update.end)
        finish(*update.end);
    else if (m_hasNews && m_rest.hasExpired())
        announce();
}

void Runner::announce()
{
    QElapsedTimer work;
    work.start();
    m_hasNews = false;
    if (m_statistics)
        emit sawStatistics(*std::exchange(m_statistics, std::nullopt));
    emit advanced();
    QCoreApplication::sendPostedEvents(nullptr, QEvent::UpdateRequest);
    m_rest.setRemainingTime(
        std::clamp(restPerWork * std::chrono::nanoseconds(work.nsecsElapsed()), shortestRest, longestRest));
}

void Runner::finish(const JobEnd& end)
{
    m_timer->stop();
    m_job.reset();
    m_run->progress.reset();
    // A run that failed for a full disk may not have been able to record that.
    m_run->record.state = end.state;
    m_run->record.failure = end.failure;
    if (end.written) {
        emit recorded();
        announce();
    } else {
        emit abandoned(QString::fromStdString(end.failure));
        m_run.reset();
    }
    setState(State::Idle);
}

} // namespace strata
