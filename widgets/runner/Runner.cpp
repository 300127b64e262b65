#include "runner/Runner.h"

#include "runs/Job.h"

#include <QCoreApplication>
#include <QTimer>

#include <algorithm>

namespace strata {
namespace {

using namespace std::chrono_literals;

constexpr auto drainInterval = 100ms;
/// Half a drain short of five, so that a timer that is a little early does not make it six.
constexpr auto figuresInterval = 450ms;

/// Training keeps every core busy and its threads wait for each other, so any time spent drawing is taken from it.
/// The window therefore draws for at most one part in this many, on average over `drawingHorizon`.
constexpr int timePerDrawing = 20;
constexpr auto drawingHorizon = 2s;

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
    if (update.progress || update.record || update.statistics || !update.scalars.empty() || !update.messages.empty() ||
        !update.snapshots.empty())
        m_curvesLag = m_figuresLag = true;
    m_run->add({.messages = std::move(update.messages), .snapshots = std::move(update.snapshots)});
    if (update.statistics)
        m_statistics = std::move(update.statistics);
    if (update.masks)
        m_run->masks = std::make_shared<const PredictedMasks>(std::move(*update.masks));
    const bool urgent =
        update.progress && (update.progress->paused != m_run->progress->paused || m_run->progress->step == 0);
    if (update.progress)
        m_run->progress = update.progress;
    if (update.record) {
        m_run->record = std::move(*update.record);
        emit recorded();
    }

    if (update.end)
        finish(*update.end);
    else
        announce(urgent);
}

void Runner::announce(bool urgent)
{
    const auto began = std::chrono::steady_clock::now();
    if (!urgent && began < m_curvesDue)
        return;
    if (std::exchange(m_curvesLag, false))
        emit measured();
    if (urgent || (m_figuresLag && began >= m_figuresDue)) {
        m_figuresLag = false;
        m_figuresDue = began + figuresInterval;
        if (m_statistics)
            emit sawStatistics(*std::exchange(m_statistics, std::nullopt));
        emit advanced();
    }
    // Paint now, to learn what that costs.
    QCoreApplication::sendPostedEvents(nullptr, QEvent::UpdateRequest);
    const auto drawing = std::chrono::steady_clock::now() - began;
    m_curvesDue =
        std::min(std::max(m_curvesDue, began - drawingHorizon) + timePerDrawing * drawing, began + drawingHorizon);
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
        announce(true);
    } else {
        emit abandoned(QString::fromStdString(end.failure));
        m_run.reset();
    }
    setState(State::Idle);
}

} // namespace strata
