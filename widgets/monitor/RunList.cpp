#include "monitor/RunList.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "monitor/RunDelegate.h"
#include "monitor/RunOutline.h"
#include "runner/Runner.h"
#include "session/Projects.h"
#include "session/RunListModel.h"
#include "session/RunSession.h"

#include <QAction>
#include <QBoxLayout>
#include <QDesktopServices>
#include <QInputDialog>
#include <QLineEdit>
#include <QListView>
#include <QMenu>
#include <QMessageBox>
#include <QScopedValueRollback>
#include <QToolButton>
#include <QUrl>

namespace strata {

RunList::RunList(RunSession* session, QWidget* parent)
    : QWidget(parent),
      m_session(session),
      m_outline(new RunOutline(session->list(), this)),
      m_view(new QListView),
      m_search(new QLineEdit)
{
    m_search->setObjectName("runSearch");
    m_search->setPlaceholderText(tr("Search"));
    m_search->setAccessibleName(tr("Search the runs"));
    m_search->setClearButtonEnabled(true);
    m_view->setObjectName("runs");
    m_view->setProperty("role", "flat");
    m_view->setAccessibleName(tr("Runs"));
    m_view->setModel(m_outline);
    m_view->setItemDelegate(new RunDelegate(session, m_outline, this));
    m_view->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_view->setContextMenuPolicy(Qt::ActionsContextMenu);
    m_view->viewport()->setAttribute(Qt::WA_Hover);
    setFocusProxy(m_view);

    addRunAction("openRunExperiment", tr("Open Its &Experiment"),
                 [this](const auto& run) { emit experimentRequested(run); });
    addRunAction("startFromRun", tr("Start from These &Weights"),
                 [this](const auto& run) { emit weightsRequested(run); });
    addRunAction("showRunFolder", tr("Show Its &Folder"), [](const auto& run) {
        QDesktopServices::openUrl(QUrl::fromLocalFile(QString::fromStdString(run.string())));
    });
    m_runActions = m_view->actions();
    for (const auto& [name, text, keys, act] :
         {std::tuple("renameListed", tr("Re&name…"), QKeySequence(Qt::Key_F2), &RunList::rename),
          {"annotateListed", tr("N&ote…"), QKeySequence(Qt::SHIFT | Qt::Key_F2), &RunList::annotate},
          {"trashListed", tr("&Move to Trash"), QKeySequence(QKeySequence::Delete), &RunList::trash}}) {
        QAction* action = m_view->addAction(text, keys, this, act);
        action->setObjectName(name);
        action->setShortcutContext(Qt::WidgetShortcut);
    }

    auto* more = new QToolButton;
    more->setIcon(icon("more"));
    more->setAccessibleName(tr("Actions for the chosen run, sweep or project"));
    more->setToolTip(more->accessibleName());
    more->setPopupMode(QToolButton::InstantPopup);
    more->setMenu(new QMenu(more));
    more->menu()->addActions(m_view->actions());
    auto* header = new QHBoxLayout;
    header->setContentsMargins(spacing::normal, 0, 0, 0);
    header->addWidget(new PlainLabel(tr("Runs"), PlainLabel::Role::Heading), 1);
    header->addWidget(more);

    auto* hint = new PlainLabel(tr("Each time you train, the run is kept and listed here."), PlainLabel::Role::Muted);
    hint->setWordWrap(true);
    hint->setContentsMargins(spacing::normal, 0, spacing::normal, 0);
    m_hint = hint;

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(spacing::radius, spacing::tight, spacing::radius, spacing::tight);
    layout->setSpacing(spacing::tight);
    layout->addLayout(header);
    layout->addWidget(hint);
    layout->addWidget(m_search);
    layout->addWidget(m_view, 1);

    connect(m_view->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& selected) { choose(selected.indexes().value(0)); });
    connect(m_view, &QListView::clicked, this, &RunList::activate);
    connect(m_view, &QListView::activated, this, &RunList::activate);
    connect(m_search, &QLineEdit::textChanged, m_outline, &RunOutline::setSearch);
    connect(session, &RunSession::shownChanged, this, &RunList::revealShown);
    connect(session->list(), &RunListModel::rowsInserted, this, &RunList::revealShown);
    connect(m_outline, &RunOutline::modelReset, this, &RunList::followSession);
    connect(session->list(), &RunListModel::coloursChanged, m_view->viewport(), qOverload<>(&QWidget::update));
    connect(session->runner(), &Runner::advanced, this,
            [this] { m_view->update(m_outline->find(m_session->runner()->run()->folder)); });
    followSession();
}

QList<QAction*> RunList::runActions() const
{
    return m_runActions;
}

void RunList::addRunAction(const char* name, const QString& text, const std::function<void(std::filesystem::path)>& act)
{
    QAction* action = m_view->addAction(text);
    action->setObjectName(name);
    connect(action, &QAction::triggered, this,
            [this, act] { act(m_outline->row(m_view->currentIndex()).runs.front()); });
}

void RunList::choose(const QModelIndex& index)
{
    enableActions();
    if (m_following || !index.isValid() || m_outline->row(index).kind != RunOutline::Row::Kind::Run)
        return;
    m_session->show(m_outline->row(index).runs.front());
    emit chosen();
}

void RunList::activate(const QModelIndex& index)
{
    if (m_outline->row(index).kind == RunOutline::Row::Kind::Run)
        return choose(index);
    m_outline->toggle(index);
    m_view->setCurrentIndex(m_outline->index(index.row()));
}

void RunList::revealShown()
{
    if (m_session->shown())
        m_outline->reveal(m_session->shown()->folder);
    followSession();
}

void RunList::followSession()
{
    const QScopedValueRollback following(m_following, true);
    m_view->setCurrentIndex(m_session->shown() ? m_outline->find(m_session->shown()->folder) : QModelIndex());
    m_hint->setVisible(m_session->list()->rowCount() == 0);
    m_search->setVisible(m_session->list()->rowCount() > 0);
    enableActions();
}

void RunList::enableActions()
{
    const bool hasChoice = m_view->selectionModel()->hasSelection() && m_view->currentIndex().isValid();
    const bool isRun = hasChoice && m_outline->row(m_view->currentIndex()).kind == RunOutline::Row::Kind::Run;
    for (QAction* action : m_view->actions())
        action->setEnabled(m_runActions.contains(action) ? isRun : hasChoice);
}

void RunList::rename()
{
    relabel(tr("Rename"), tr("Name"), &RunLabel::name);
}

void RunList::annotate()
{
    relabel(tr("Note"), tr("Note"), &RunLabel::note);
}

void RunList::relabel(const QString& title, const QString& prompt, std::string RunLabel::* part)
try {
    const RunOutline::Row row = m_outline->row(m_view->currentIndex());
    const QString before = part == &RunLabel::name ? m_view->currentIndex().data().toString() : m_outline->noteOf(row);
    bool isAccepted = false;
    const QString text = QInputDialog::getText(this, title, prompt, QLineEdit::Normal, before, &isAccepted);
    if (!isAccepted)
        return;
    const bool isRun = row.kind == RunOutline::Row::Kind::Run;
    RunLabel label = isRun ? readRunLabel(row.runs.front()) : m_session->list()->projects()->labelOf(row.key);
    label.*part = text.trimmed().toStdString();
    if (!isRun)
        return m_session->list()->projects()->setLabel(row.key, label);
    writeRunLabel(row.runs.front(), label);
    m_session->list()->setLabel(row.runs.front(), label);
} catch (const std::runtime_error& error) {
    emit failed(QString::fromUtf8(error.what()));
}

void RunList::trash()
{
    const std::vector<std::filesystem::path> runs = m_outline->row(m_view->currentIndex()).runs;
    QMessageBox box(QMessageBox::NoIcon, tr("Move to Trash"),
                    tr("Move “%1” to the trash, with %2? Your data stays.")
                        .arg(m_view->currentIndex().data().toString(),
                             runs.size() > 1 ? tr("its %1 runs").arg(runs.size()) : tr("its weights")),
                    QMessageBox::Ok | QMessageBox::Cancel, this);
    box.setTextFormat(Qt::PlainText);
    if (box.exec() != QMessageBox::Ok)
        return;
    RunListModel* list = m_session->list();
    for (const std::filesystem::path& run : runs) {
        const QModelIndex listed = list->find(run);
        if (const QString fault = listed.isValid() ? list->moveToTrash(list->run(listed.row())) : QString();
            !fault.isEmpty())
            emit failed(fault);
        else
            m_session->stopShowing(run);
    }
}

} // namespace strata
