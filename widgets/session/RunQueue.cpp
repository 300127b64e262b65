#include "session/RunQueue.h"

#include "core/Error.h"
#include "core/Files.h"
#include "runner/Runner.h"
#include "runs/store/RunLock.h"
#include "session/BackgroundTask.h"
#include "session/RunListModel.h"
#include "session/RunSession.h"
#include "sweeps/SweepJson.h"
#include "sweeps/Trials.h"

#include <QTimer>

namespace strata {

namespace fs = std::filesystem;

RunQueue::RunQueue(RunSession* session) : QObject(session), m_session(session), m_concluding(new BackgroundTask(this))
{
    connect(session->runner(), &Runner::abandoned, this,
            [this](const QString& reason) { m_refusal = m_training ? reason : QString(); });
    connect(session->runner(), &Runner::stateChanged, this, &RunQueue::followRunner);
    if (std::error_code unreadable; fs::exists(file(), unreadable))
        claim();
}

RunQueue::~RunQueue() = default;

int RunQueue::runsLeft() const
{
    int left = 0;
    for (const Sweep& sweep : m_sweeps)
        left += static_cast<int>(std::ranges::count(sweep.trials, false, &Trial::isOver));
    return left;
}

bool RunQueue::add(Sweep sweep)
{
    if (!claim()) {
        emit changed();
        return false;
    }
    const bool holdsOthers = !m_started && find(TrialState::Waiting);
    m_sweeps.push_back(std::move(sweep));
    store();
    if (!holdsOthers)
        start();
    return true;
}

void RunQueue::move(int from, int to)
{
    if (std::min(from, to) < 0 || std::max(from, to) >= std::ssize(m_sweeps))
        return;
    Sweep moved = std::move(m_sweeps[from]);
    m_sweeps.erase(m_sweeps.begin() + from);
    m_sweeps.insert(m_sweeps.begin() + to, std::move(moved));
    store();
}

void RunQueue::remove(int sweep)
{
    if (std::ranges::count(m_sweeps.at(sweep).trials, TrialState::Running, &Trial::state) > 0)
        return;
    m_sweeps.erase(m_sweeps.begin() + sweep);
    store();
}

void RunQueue::retry(int sweep)
{
    for (Trial& trial : m_sweeps.at(sweep).trials) {
        if (trial.state == TrialState::Failed || trial.state == TrialState::Skipped)
            trial = trial.afresh();
    }
    store();
}

void RunQueue::start()
{
    m_started = true;
    advance();
    emit changed();
}

void RunQueue::hold()
{
    m_started = false;
    emit changed();
}

void RunQueue::skip()
{
    if (!m_training)
        return;
    m_skipping = true;
    m_session->runner()->stop();
}

std::optional<RunQueue::Place> RunQueue::find(TrialState state) const
{
    for (std::size_t sweep = 0; sweep < m_sweeps.size(); ++sweep) {
        const std::vector<Trial>& trials = m_sweeps[sweep].trials;
        if (const auto found = std::ranges::find(trials, state, &Trial::state); found != trials.end())
            return Place{sweep, static_cast<std::size_t>(found - trials.begin())};
    }
    return std::nullopt;
}

fs::path RunQueue::file() const
{
    return m_session->list()->folder() / ".queue" / "queue.json";
}

bool RunQueue::claim()
{
    if (m_lock)
        return true;
    if (RunLock::isHeld(file().parent_path())) {
        m_problem = tr("Another Strata window has the queue. Add runs there, or close it first.");
        return false;
    }
    try {
        fs::create_directories(file().parent_path());
        auto lock = std::make_unique<RunLock>(file().parent_path());
        if (fs::exists(file()))
            m_sweeps = parseQueue(readFile(file()), file().string());
        m_lock = std::move(lock);
    } catch (const InputError& error) {
        m_problem = tr("The queue cannot be read. %1 Move that file away to begin a new queue.").arg(error.what());
        return false;
    } catch (const std::system_error& error) {
        m_problem = tr("The queue cannot be kept. %1").arg(error.what());
        return false;
    }
    m_problem.clear();
    if (find(TrialState::Running)) // The window was closed on it.
        conclude();
    return true;
}

void RunQueue::store()
{
    try {
        writeFileAtomically(file(), formatQueue(m_sweeps));
        m_problem.clear();
    } catch (const std::exception& error) {
        m_problem = tr("The queue cannot be stored, so it will not survive a restart. %1").arg(error.what());
    }
    emit changed();
}

void RunQueue::followRunner()
{
    const Runner::State state = m_session->runner()->state();
    if (state == Runner::State::Stopping && !m_skipping)
        hold();
    if (state != Runner::State::Idle)
        return;
    // Later, so that all who listen to the runner hear of this end before the next beginning.
    QTimer::singleShot(0, this, std::exchange(m_training, false) ? &RunQueue::conclude : &RunQueue::advance);
}

void RunQueue::advance()
{
    Runner* runner = m_session->runner();
    if (!m_started || runner->state() != Runner::State::Idle || find(TrialState::Running))
        return;
    const std::optional<Place> next = find(TrialState::Waiting);
    if (!next) {
        hold();
        return;
    }

    m_refusal.clear();
    try {
        const auto [device, threads] = m_session->placement();
        const RunRequest request =
            beginTrial(m_sweeps[next->sweep], next->trial, m_session->list()->folder(), device, threads);
        // The Train page follows the queue, unless the user has turned to another run.
        const bool follows = !m_session->shown() || m_session->shown() == runner->run();
        m_training = true;
        runner->start(request);
        if (follows)
            m_session->show(request.folder);
    } catch (const InputError& error) {
        trialAt(*next) = refusedTrial(trialAt(*next), error.what());
        QTimer::singleShot(0, this, &RunQueue::advance);
    }
    store();
}

void RunQueue::conclude()
{
    const Place place = *find(TrialState::Running);
    if (!m_refusal.isEmpty()) {
        settle(refusedTrial(trialAt(place), m_refusal.toStdString()));
        return;
    }
    m_concluding->run([sweep = m_sweeps[place.sweep], place, parent = m_session->list()->folder()](
                          const auto&) { return concludeTrial(sweep, place.trial, parent); },
                      [this](const Trial& ended) { settle(ended); });
}

void RunQueue::settle(const Trial& ended)
{
    // The sweep may have been moved meanwhile.
    Trial& trial = trialAt(*find(TrialState::Running));
    trial = ended;
    if (std::exchange(m_skipping, false) && !trial.isOver())
        trial.state = TrialState::Skipped;
    store();
    advance();
}

} // namespace strata
