#include "monitor/RunActions.h"

#include "diagnostics/Diagnosis.h"
#include "runner/Runner.h"
#include "runs/store/Orders.h"
#include "session/Continuation.h"
#include "session/RunSession.h"

#include <QAction>

#include <algorithm>

namespace strata {

RunActions::RunActions(RunSession* session, QObject* parent) : QObject(parent), m_session(session)
{
    const auto ordering = [session](Order::Kind kind) { return [=] { session->steer({.kind = kind}); }; };
    m_rate = add("changeRate", tr("Change the R&ate…"), tr("Set the learning rate of the steps to come"),
                 [this] { emit rateRequested(); });
    m_save = add("saveNow", tr("Save &Now"), tr("Save a checkpoint after this step"), ordering(Order::Kind::Save));
    m_validate = add("validateNow", tr("&Validate Now"), tr("Score the validation split after this step"),
                     ordering(Order::Kind::Validate));
    m_resume = add("resume", tr("&Resume"), tr("Go on from the last checkpoint, on the device that the run had"),
                   [session] { session->goOn(resumption(*session->shown())); });
    m_restart = add("restartLower", tr("&Restart at a Tenth of the Rate"),
                    tr("Start a new run from the last checkpoint before the divergence"),
                    [session] { session->goOn(restartLower(*session->shown())); });
    m_extend = add("extend", tr("E&xtend…"), tr("Train this run for longer"), [this] { emit extensionRequested(); });
    m_recalibrate = add("recalibrate", tr("Recali&brate"), {}, [this] { recalibrate(); });
    m_fork = add("fork", tr("For&k…"), tr("Start a new run from one of this run's checkpoints"),
                 [this] { emit forkRequested(); });
    m_stop = add("stopElsewhere", tr("St&op This Run"), tr("Tell the program that trains it to save and stop"),
                 ordering(Order::Kind::Stop));

    connect(session, &RunSession::shownChanged, this, &RunActions::takeRun);
    connect(session, &RunSession::shownAdvanced, this, &RunActions::follow);
    connect(session->runner(), &Runner::stateChanged, this, &RunActions::follow);
    takeRun();
}

QAction* RunActions::remedyFor(const RunMessage& finding) const
{
    const std::optional<Topic> topic = topicNamed(finding.topic);
    if (topic == Topic::BatchNormGap && finding.level == RunMessage::Level::Warning)
        return m_recalibrate;
    return topic == Topic::Divergence ? m_restart : nullptr;
}

QAction* RunActions::add(const char* name, const QString& text, const QString& help, const std::function<void()>& act)
{
    auto* action = new QAction(text, this);
    action->setObjectName(name);
    // Qt would drop the ellipsis from a button.
    action->setIconText(QString(text).remove('&'));
    action->setToolTip(help);
    connect(action, &QAction::triggered, this, act);
    m_all << action;
    return action;
}

void RunActions::recalibrate()
{
    if (m_session->shown()->isTraining())
        m_session->steer({.kind = Order::Kind::Recalibrate});
    else
        m_session->goOn(recalibration(*m_session->shown()));
}

void RunActions::takeRun()
{
    const RunData* run = m_session->shown().get();
    m_hasBatchNorm = run != nullptr && analyse(run->experiment.model).totals.statistics > 0;
    follow();
}

void RunActions::follow()
{
    const RunData* run = m_session->shown().get();
    const bool training = run != nullptr && run->isTraining();
    const bool own = run != nullptr && run->progress;
    const auto ended = [&](RunState state) { return run != nullptr && !own && run->record.state == state; };
    const bool sound = ended(RunState::Finished) || ended(RunState::Stopped) || ended(RunState::Failed);
    const bool idle = m_session->runner()->state() == Runner::State::Idle;
    const auto offer = [](QAction* action, bool suits, bool possible = true) {
        action->setVisible(suits);
        action->setEnabled(suits && possible);
    };

    for (QAction* order : {m_rate, m_save, m_validate})
        offer(order, training);
    offer(m_stop, training && !own);
    offer(m_resume, sound && !ended(RunState::Finished), idle);
    offer(m_restart, ended(RunState::Diverged), idle);
    offer(m_extend, ended(RunState::Finished), idle);
    offer(m_fork, run != nullptr && !own, idle);
    offer(m_recalibrate, (training || sound) && m_hasBatchNorm, training || idle);
    m_recalibrate->setToolTip(training ? tr("Measure the statistics of every batch norm afresh, then validate")
                                       : tr("Make a new run of the last checkpoint, with the statistics of every "
                                            "batch norm measured afresh"));
}

} // namespace strata
