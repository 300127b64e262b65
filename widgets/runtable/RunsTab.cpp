#include "runtable/RunsTab.h"

#include "common/Controls.h"
#include "common/Theme.h"
#include "runner/Runner.h"
#include "runtable/ComparisonNote.h"
#include "runtable/CurvesCard.h"
#include "runtable/LoggedRuns.h"
#include "runtable/RunTable.h"
#include "runtable/RunTableModel.h"
#include "runtable/TradeoffCard.h"
#include "session/BackgroundTask.h"
#include "session/Projects.h"
#include "session/RunSession.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QSplitter>
#include <QStackedWidget>

namespace strata {

RunsTab::RunsTab(RunSession* session, QWidget* parent)
    : QWidget(parent),
      m_session(session),
      m_model(new RunTableModel(session->list(), this)),
      m_table(new RunTable(m_model, session)),
      m_notice(new Notice),
      m_reading(new BackgroundTask(this))
{
    setObjectName("runsTab");
    auto* empty = new EmptyState("chart", tr("No runs to compare yet"),
                                 tr("Train a few variants, or let a sweep train them for you."));
    connect(empty->addButton(tr("Make a Sweep")), &QPushButton::clicked, this, &RunsTab::sweepRequested);
    connect(empty->addButton(tr("Open a TensorBoard Log…")), &QPushButton::clicked, this, &RunsTab::logRequested);
    m_notice->setObjectName("runsNotice");
    m_notice->setDismissible(true);

    auto* stack = new QStackedWidget;
    stack->addWidget(makeContent());
    stack->addWidget(empty);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(spacing::wide, spacing::normal, spacing::wide, spacing::normal);
    column->setSpacing(spacing::normal);
    column->addWidget(stack, 1);
    auto* comparison = new ComparisonNote(this);
    column->addWidget(comparison);
    column->addWidget(m_notice);
    const auto compare = [this, comparison] {
        comparison->setGroups(m_model->groups(), isVisible() && m_session->runner()->state() == Runner::State::Idle);
    };
    connect(m_model, &RunTableModel::groupsChanged, this, compare);
    connect(m_model, &RunTableModel::rebuilt, this, compare);
    const auto followShown = [this] {
        if (m_session->shown())
            m_model->setProject(projectOf(m_session->shown()->experiment));
    };
    connect(session, &RunSession::shownChanged, this, followShown);

    connect(m_model, &RunTableModel::rebuilt, stack,
            [this, stack] { stack->setCurrentIndex(m_model->runCount() > 0 ? 0 : 1); });
    connect(m_notice, &Notice::actionChosen, this, [this] {
        m_reading->cancel();
        m_notice->clear();
    });
}

QWidget* RunsTab::makeContent()
{
    auto* curves = new CurvesCard;
    auto* tradeoff = new TradeoffCard;
    auto* charts = new QWidget;
    auto* row = new QHBoxLayout(charts);
    row->setContentsMargins({});
    row->setSpacing(spacing::normal);
    row->addWidget(curves, 11);
    row->addWidget(tradeoff, 9);

    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->setStyleSheet(QString("QSplitter::handle { background: none; height: %1px; }").arg(spacing::normal));
    splitter->addWidget(charts);
    splitter->addWidget(m_table);
    splitter->setSizes({5400, 4600});

    const auto complain = [this](const QString& message) { m_notice->showMessage(Notice::Kind::Error, message); };
    connect(m_model, &RunTableModel::failed, m_notice, complain);
    connect(m_table, &RunTable::failed, m_notice, complain);
    connect(m_reading, &BackgroundTask::failed, m_notice, complain);
    connect(curves, &CurvesCard::failed, m_notice, complain);
    connect(m_model, &RunTableModel::groupsChanged, curves, [this, curves, tradeoff] {
        curves->setGroups(m_model->groups());
        tradeoff->setGroups(m_model->groups());
    });
    return splitter;
}

void RunsTab::drawOnly(const std::vector<std::filesystem::path>& runs)
{
    m_table->clearFilter();
    m_model->present(runs);
}

void RunsTab::openLog(const std::filesystem::path& log)
{
    if (!m_reading->isRunning())
        m_logs.clear();
    m_logs.push_back(log);
    m_notice->showMessage(Notice::Kind::Note, tr("Reading %1…").arg(log.c_str()), tr("Cancel"));
    m_reading->run([logs = m_logs](const std::stop_token& stop) { return readLoggedRuns(logs, stop); },
                   [this](const LoggedRuns& logged) { showLogged(logged); });
}

void RunsTab::showLogged(const LoggedRuns& logged)
{
    const bool anyRun = !logged.runs.empty() || !logged.ownRuns.empty();
    m_notice->clear();
    if (!logged.faults.empty()) {
        QString text = QString::fromStdString(logged.faults.front());
        if (logged.faults.size() > 1)
            text += ' ' + tr("There are %1 faults in all.").arg(logged.faults.size());
        m_notice->showMessage(anyRun ? Notice::Kind::Warning : Notice::Kind::Error, text);
    }
    if (!anyRun)
        return;
    // The new runs are ticked as they appear.
    drawOnly(logged.ownRuns);
    m_model->addLogged(logged.runs);
    m_session->list()->refresh(logged.ownRuns);
}

void RunsTab::showEvent(QShowEvent*)
{
    m_model->setAwake(true);
}

void RunsTab::hideEvent(QHideEvent*)
{
    m_model->setAwake(false);
}

} // namespace strata
