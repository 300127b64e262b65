#include "queue/QueueTab.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "common/TableCard.h"
#include "common/TableCopy.h"
#include "queue/QueueModels.h"
#include "queue/SweepForm.h"
#include "session/RunListModel.h"
#include "session/RunQueue.h"
#include "session/RunSession.h"
#include "session/RunText.h"
#include "sweeps/Folds.h"

#include <QAction>
#include <QBoxLayout>
#include <QMessageBox>
#include <QPushButton>
#include <QStackedWidget>
#include <QToolButton>
#include <QTreeView>

namespace strata {
namespace {

constexpr int formWidth = 270;

} // namespace

QueueTab::QueueTab(const Document* document, RunSession* session, QWidget* parent)
    : QWidget(parent),
      m_session(session),
      m_queue(session->queue()),
      m_notice(new Notice),
      m_stack(new QStackedWidget),
      m_sweeps(makeTable("queue", tr("Queue"))),
      m_results(makeTable("results", tr("Results of the chosen sweep"))),
      m_resultsModel(new ResultsModel(this)),
      m_left(new PlainLabel({}, PlainLabel::Role::Muted)),
      m_failure(new PlainLabel({}, PlainLabel::Role::Error)),
      m_start(new QPushButton),
      m_curves(new QPushButton(tr("Compare the Curves"))),
      m_pooled(new QPushButton(tr("Pooled Results")))
{
    setObjectName("queueTab");
    auto* form = new SweepForm(document);
    form->setFixedWidth(formWidth);

    auto* tables = new QWidget;
    auto* cards = new QVBoxLayout(tables);
    cards->setContentsMargins({});
    cards->setSpacing(spacing::normal);
    cards->addWidget(makeQueueCard(), 1);
    cards->addWidget(makeResultsCard(), 2);
    m_stack->addWidget(tables);
    m_stack->addWidget(new EmptyState(
        "repeat", tr("The queue is empty"),
        tr("Add the open experiment as it is, or as a sweep over its settings, seeds or folds. The runs train one "
           "after another, and the queue is still here after a restart.")));

    auto* column = new QVBoxLayout;
    column->setSpacing(spacing::normal);
    column->addWidget(m_notice);
    column->addWidget(m_stack, 1);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(spacing::wide, spacing::normal, spacing::wide, spacing::normal);
    layout->setSpacing(spacing::wide);
    layout->addWidget(form);
    layout->addLayout(column, 1);

    connect(form, &SweepForm::made, this, [this](const Sweep& sweep) {
        if (m_queue->add(sweep))
            choose(static_cast<int>(m_queue->sweeps().size()) - 1);
    });
    connect(m_queue, &RunQueue::changed, this, &QueueTab::refresh);
    refresh();
}

QWidget* QueueTab::makeQueueCard()
{
    m_sweeps->setModel(new QueueModel(m_queue, this));
    m_sweeps->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    connect(m_sweeps->selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this](const QModelIndex& row) {
        if (row.isValid() && row.row() != m_chosen)
            choose(row.row());
    });
    m_start->setObjectName("startQueue");
    connect(m_start, &QPushButton::clicked, this,
            [this] { m_queue->isStarted() ? m_queue->hold() : m_queue->start(); });

    m_skip = addQueueAction("skipRun", tr("&Skip This Run"), {}, [this] { m_queue->skip(); });
    m_retry = addQueueAction("retrySweep", tr("&Retry Failed"), {}, [this] { m_queue->retry(m_chosen); });
    m_up = addQueueAction("moveSweepUp", tr("Move &Up"), Qt::ALT | Qt::Key_Up, [this] { moveChosen(-1); });
    m_down = addQueueAction("moveSweepDown", tr("Move &Down"), Qt::ALT | Qt::Key_Down, [this] { moveChosen(1); });
    m_remove = addQueueAction("removeSweep", tr("Remove from the &Queue"), QKeySequence::Delete, [this] {
        const QString question = tr("Remove “%1” from the queue? Its table of results and its waiting runs go. The "
                                    "runs that were trained stay.")
                                     .arg(QString::fromStdString(m_queue->sweeps()[m_chosen].title));
        QMessageBox box(QMessageBox::NoIcon, m_remove->iconText(), question, QMessageBox::Ok | QMessageBox::Cancel,
                        this);
        box.setTextFormat(Qt::PlainText);
        box.button(QMessageBox::Ok)->setText(tr("&Remove"));
        if (box.exec() == QMessageBox::Ok)
            m_queue->remove(m_chosen);
    });
    m_up->setIcon(icon("up"));
    m_down->setIcon(icon("down"));
    m_remove->setIcon(icon("delete"));
    addCopyActions(m_sweeps);

    auto* card = new QFrame;
    QHBoxLayout* header = layOutCard(card, m_sweeps);
    header->addWidget(new PlainLabel(tr("Queue"), PlainLabel::Role::Heading));
    header->addSpacing(spacing::tight);
    header->addWidget(m_left, 1);
    for (QAction* action : {m_skip, m_retry, m_up, m_down, m_remove})
        header->addWidget(buttonFor(action));
    header->addWidget(m_start);
    return card;
}

QWidget* QueueTab::makeResultsCard()
{
    m_results->setModel(m_resultsModel);
    m_results->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    m_curves->setObjectName("compareCurves");
    m_failure->setWordWrap(true);
    m_failure->setMinimumWidth(1);
    m_failure->setContentsMargins(spacing::normal, spacing::tight, spacing::normal, spacing::tight);
    connect(m_curves, &QPushButton::clicked, this, &QueueTab::requestCurves);

    auto* card = new QFrame;
    QHBoxLayout* header = layOutCard(card, m_results);
    header->addWidget(new PlainLabel(tr("Results"), PlainLabel::Role::Heading), 1);
    header->addWidget(copyButton(m_results));
    header->addWidget(m_curves);
    header->addWidget(m_pooled);
    m_pooled->setObjectName("pooledResults");
    m_pooled->setProperty("role", "primary");
    m_pooled->setToolTip(tr("All held-out predictions together, with intervals, the ROC curve and the mistakes"));
    connect(m_pooled, &QPushButton::clicked, this, [this] {
        emit inspectionRequested(foldsOfBestVariant(m_queue->sweeps()[m_chosen], m_session->list()->folder()).front());
    });
    card->layout()->addWidget(m_failure);
    return card;
}

QAction* QueueTab::addQueueAction(const char* name, const QString& text, const QKeySequence& keys,
                                  const std::function<void()>& act)
{
    QAction* action = m_sweeps->addAction(text, keys, this, act);
    action->setObjectName(name);
    action->setShortcutContext(Qt::WidgetShortcut);
    return action;
}

void QueueTab::choose(int sweep)
{
    m_chosen = sweep;
    refresh();
}

void QueueTab::moveChosen(int by)
{
    const int from = std::exchange(m_chosen, m_chosen + by);
    m_queue->move(from, m_chosen);
}

void QueueTab::requestCurves()
{
    std::vector<std::filesystem::path> runs;
    for (const Trial& trial : m_queue->sweeps()[m_chosen].trials) {
        if (trial.run.empty())
            continue;
        // Behind a link, the list knows a run by one path while it trains and by another once it has been read.
        const std::filesystem::path& run = runs.emplace_back(m_session->list()->folder() / trial.run);
        std::error_code gone;
        runs.push_back(std::filesystem::weakly_canonical(run, gone));
    }
    emit curvesRequested(runs);
}

void QueueTab::refresh()
{
    const std::vector<Sweep>& sweeps = m_queue->sweeps();
    if (m_queue->problem().isEmpty())
        m_notice->clear();
    else
        m_notice->showMessage(Notice::Kind::Error, m_queue->problem());
    m_stack->setCurrentIndex(sweeps.empty() ? 1 : 0);
    m_chosen = std::max(std::min(m_chosen, static_cast<int>(sweeps.size()) - 1), 0);
    m_resultsModel->setSweep(sweeps.empty() ? nullptr : &sweeps[m_chosen]);
    if (sweeps.empty())
        return;
    if (m_sweeps->currentIndex().row() != m_chosen)
        m_sweeps->setCurrentIndex(m_sweeps->model()->index(m_chosen, 0));
    fitColumns(m_sweeps);
    fitColumns(m_results);

    const int left = m_queue->runsLeft();
    m_left->setText(left == 0   ? tr("All done")
                    : left == 1 ? tr("1 run to go")
                                : tr("%1 runs to go").arg(RunText::count(left)));
    m_start->setText(m_queue->isStarted() ? tr("Hold After This Run") : tr("Start the Queue"));
    m_start->setEnabled(left > 0);
    setStyleProperty(m_start, "role", !m_queue->isStarted() && left > 0 ? "primary" : "");

    const std::vector<Trial>& trials = sweeps[m_chosen].trials;
    const auto has = [&](TrialState state) { return std::ranges::count(trials, state, &Trial::state) > 0; };
    m_skip->setEnabled(m_queue->isTraining());
    m_retry->setEnabled(has(TrialState::Failed) || has(TrialState::Skipped));
    m_up->setEnabled(m_chosen > 0);
    m_down->setEnabled(m_chosen + 1 < std::ssize(sweeps));
    m_remove->setEnabled(!has(TrialState::Running));
    m_pooled->setVisible(!foldsOfBestVariant(sweeps[m_chosen], {}).empty());
    m_curves->setEnabled(std::ranges::any_of(trials, [](const Trial& trial) { return !trial.run.empty(); }));

    const auto failed = std::ranges::find(trials, TrialState::Failed, &Trial::state);
    m_failure->setVisible(failed != trials.end());
    m_failure->setText(failed != trials.end() ? tr("A run failed. %1").arg(failed->failure.c_str()) : QString());
}

} // namespace strata
