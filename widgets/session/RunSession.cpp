#include "session/RunSession.h"

#include "core/Error.h"
#include "runner/Runner.h"
#include "runs/store/Orders.h"
#include "runs/store/RunFolder.h"
#include "session/Continuation.h"
#include "session/Projects.h"
#include "session/RunListModel.h"
#include "session/RunQueue.h"
#include "session/RunWatcher.h"

#include <QTimer>

namespace strata {
namespace {

constexpr std::chrono::seconds listInterval(5);

ListedRun listingOf(const RunData& run)
{
    return {.folder = run.folder, .record = run.record, .project = projectOf(run.experiment)};
}

} // namespace

RunSession::RunSession(const std::filesystem::path& runsFolder, QObject* parent)
    : QObject(parent),
      m_runner(new Runner(this)),
      m_list(new RunListModel(std::filesystem::absolute(runsFolder).lexically_normal(), this)),
      m_queue(new RunQueue(this)),
      m_watcher(new RunWatcher(this))
{
    followRunner();
    followWatcher();
    const auto noteSweeps = [this] { m_list->projects()->noteSweeps(m_queue->sweeps()); };
    connect(m_queue, &RunQueue::changed, this, noteSweeps);
    noteSweeps();

    // Other programs add runs and write them. Looking for that must not slow a run of the window's own.
    auto* listing = new QTimer(this);
    connect(listing, &QTimer::timeout, this, [this] {
        if (m_runner->state() == Runner::State::Idle)
            m_list->refresh();
    });
    listing->start(listInterval);
    connect(m_list, &RunListModel::dataChanged, this, &RunSession::noticeOtherWriter);
    connect(m_list, &RunListModel::modelReset, this, &RunSession::noticeOtherWriter);
}

void RunSession::followRunner()
{
    connect(m_runner, &Runner::recorded, this, [this] {
        m_shownBefore.reset();
        m_list->put(listingOf(*m_runner->run()));
    });
    connect(m_runner, &Runner::measured, this, [this] {
        if (m_shown == m_runner->run())
            emit shownMeasured();
    });
    connect(m_runner, &Runner::advanced, this, [this] {
        if (m_shown == m_runner->run())
            emit shownAdvanced();
    });
    connect(m_runner, &Runner::abandoned, this, [this](const QString& reason) {
        const std::shared_ptr<const RunData> before = std::exchange(m_shownBefore, nullptr);
        if (m_shown == m_runner->run())
            setShown(before);
        if (!reason.isEmpty() && !m_queue->isTraining())
            emit failed(tr("Training did not start. %1").arg(reason));
    });
}

void RunSession::followWatcher()
{
    connect(m_watcher, &RunWatcher::loaded, this, [this] {
        m_list->put(listingOf(*m_watcher->run()));
        setShown(m_watcher->run());
    });
    connect(m_watcher, &RunWatcher::advanced, this, [this] {
        m_list->put(listingOf(*m_shown));
        emit shownAdvanced();
    });
    connect(m_watcher, &RunWatcher::failed, this,
            [this](const QString& reason) { emit failed(tr("The run cannot be shown. %1").arg(reason)); });
}

void RunSession::train(const Experiment& experiment, const QString& title)
{
    const auto [device, threads] = placement();
    start({.experiment = experiment,
           .folder = newRunPath(m_list->folder(), title.toStdString()),
           .device = device,
           .threads = threads});
}

void RunSession::goOn(const Continuation& continuation)
{
    try {
        RunRequest request = requestFor(continuation, m_list->folder());
        if (continuation.origin.way == Origin::Way::Fork) {
            request.device = placement().device;
            request.threads = placement().threads;
        }
        start(std::move(request));
    } catch (const InputError& error) {
        emit failed(tr("Training did not start. %1").arg(error.what()));
    }
}

void RunSession::start(RunRequest request)
{
    if (m_runner->state() != Runner::State::Idle)
        return;
    m_shownBefore = m_shown;
    m_runner->start(std::move(request));
    showOwn();
    emit started();
}

void RunSession::steer(const Order& order)
{
    try {
        sendOrder(m_shown->folder, order);
    } catch (const InputError& error) {
        emit failed(QString::fromUtf8(error.what()));
    }
}

void RunSession::show(const std::filesystem::path& folder)
{
    if (m_runner->state() != Runner::State::Idle && m_runner->run()->folder == folder)
        showOwn();
    else
        m_watcher->watch(folder);
}

void RunSession::stopShowing(const std::filesystem::path& folder)
{
    if (!m_shown || m_shown->folder != folder)
        return;
    m_watcher->stop();
    setShown(nullptr);
}

void RunSession::showOwn()
{
    m_watcher->stop();
    setShown(m_runner->run());
}

/// A run that the window has trained is not watched, until the list shows that another program has taken it up.
void RunSession::noticeOtherWriter()
{
    if (!m_shown || m_watcher->run() || m_runner->state() != Runner::State::Idle)
        return;
    const QModelIndex listed = m_list->find(m_shown->folder);
    if (!listed.isValid())
        return;
    const RunRecord& record = m_list->run(listed.row()).record;
    if (record.state == RunState::Running || record.steps > m_shown->record.steps)
        m_watcher->watch(m_shown->folder);
}

void RunSession::setShown(std::shared_ptr<const RunData> run)
{
    if (run == m_shown)
        return;
    m_shown = std::move(run);
    emit shownChanged();
}

} // namespace strata
