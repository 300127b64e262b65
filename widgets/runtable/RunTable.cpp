#include "runtable/RunTable.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "common/TableCard.h"
#include "common/TableCopy.h"
#include "runtable/RunTableModel.h"
#include "session/Projects.h"
#include "session/RunSession.h"
#include "session/RunText.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QCollator>
#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QSortFilterProxyModel>
#include <QToolButton>
#include <QTreeView>

#include <cmath>
#include <numeric>

namespace strata {
namespace {

/// Numbers by value, "mlp-9" before "mlp-10", and cells without a number last in either direction.
class RunSorter : public QSortFilterProxyModel {
public:
    RunSorter(RunTableModel* model, QObject* parent) : QSortFilterProxyModel(parent), m_model(model)
    {
        m_collator.setNumericMode(true);
        setSourceModel(model);
    }

protected:
    bool lessThan(const QModelIndex& left, const QModelIndex& right) const override
    {
        const RunColumn& column = m_model->column(left.column());
        const RunColumn::Cell one = column.cell(m_model->run(left.row()));
        const RunColumn::Cell other = column.cell(m_model->run(right.row()));
        if (!column.isNumber)
            return m_collator.compare(one.text, other.text) < 0;
        const double last = sortOrder() == Qt::AscendingOrder ? INFINITY : -INFINITY;
        const auto rank = [&](const RunColumn::Cell& cell) {
            return cell.number && !std::isnan(*cell.number) ? *cell.number : last;
        };
        return rank(one) < rank(other);
    }

private:
    RunTableModel* m_model;
    // The C locale's collator knows no numbers.
    QCollator m_collator{QLocale().language() == QLocale::C ? QLocale(QLocale::English) : QLocale()};
};

} // namespace

RunTable::RunTable(RunTableModel* model, RunSession* session, QWidget* parent)
    : QFrame(parent),
      m_model(model),
      m_session(session),
      m_sorted(new RunSorter(model, this)),
      m_view(makeTable("runTable", tr("Runs to compare"))),
      m_project(new QComboBox),
      m_filter(new QLineEdit),
      m_count(new PlainLabel({}, PlainLabel::Role::Muted))
{
    m_view->setModel(m_sorted);
    m_view->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_view->setEditTriggers(QAbstractItemView::DoubleClicked);
    m_view->header()->setSortIndicator(-1, Qt::AscendingOrder);
    m_view->header()->setSortIndicatorClearable(true);
    m_view->setSortingEnabled(true);

    m_filter->setObjectName("runFilter");
    m_filter->setPlaceholderText(tr("Filter by name, note or setting=value"));
    m_filter->setAccessibleName(tr("Filter runs"));
    m_filter->setClearButtonEnabled(true);
    m_filter->setMinimumWidth(100); // It gives way to a long count, which would otherwise narrow the list of runs.
    m_filter->setMaximumWidth(250);
    m_filter->addAction(icon("search", &Colours::mutedText), QLineEdit::LeadingPosition);

    addRowAction("toggleRuns", tr("&Draw or Hide"), Qt::Key_Space, &RunTable::toggleSelected);
    QAction* only = addRowAction("drawOnly", tr("Draw &Only These"), Qt::Key_Return, &RunTable::drawSelected);
    QAction* all = m_view->addAction(tr("Draw &All"), this, &RunTable::drawAll);
    all->setObjectName("drawAllRuns");
    QAction* renaming = addRowAction("renameRun", tr("&Rename"), Qt::Key_F2, &RunTable::rename);
    QAction* noting = addRowAction("annotateRun", tr("&Note"), Qt::SHIFT | Qt::Key_F2, &RunTable::annotate);
    m_labelActions = {renaming, noting};
    m_trashing = addRowAction("trashRuns", tr("Move to &Trash"), QKeySequence::Delete, &RunTable::trash);
    m_trashing->setIcon(icon("delete"));

    auto* merge = new QCheckBox(tr("Average repeats"));
    merge->setObjectName("mergeRepeats");
    merge->setToolTip(tr("Runs that differ only in seed or fold become their mean, with a band of one deviation."));
    merge->setChecked(true);
    connect(merge, &QCheckBox::toggled, model, &RunTableModel::setMergesRepeats);

    QHBoxLayout* tools = layOutCard(this, m_view);
    m_project->setObjectName("project");
    m_project->setAccessibleName(tr("Project"));
    m_project->setFixedWidth(130);
    connect(m_project, &QComboBox::activated, this, [this] {
        const QVariant key = m_project->currentData();
        m_model->setProject(key.isValid() ? std::optional(key.toString().toStdString()) : std::nullopt);
    });
    tools->addWidget(m_project);
    tools->addWidget(m_filter, 1);
    tools->addSpacing(spacing::normal);
    tools->addWidget(m_count);
    tools->addSpacing(spacing::normal);
    tools->addStretch();
    tools->addWidget(merge);
    tools->addSpacing(spacing::normal);
    for (QAction* action : {only, all, renaming, noting, m_trashing})
        tools->addWidget(buttonFor(action));
    tools->addWidget(copyButton(m_view));

    connect(m_filter, &QLineEdit::textChanged, model, &RunTableModel::setFilter);
    connect(model, &RunTableModel::rebuilt, this, [this] {
        fitColumns(m_view);
        offerProjects();
        refresh();
    });
    connect(model, &RunTableModel::groupsChanged, this, &RunTable::refresh);
    connect(m_view->selectionModel(), &QItemSelectionModel::selectionChanged, this, &RunTable::refresh);
    refresh();
}

void RunTable::clearFilter()
{
    m_filter->clear();
}

QAction* RunTable::addRowAction(const char* name, const QString& text, const QKeySequence& keys,
                                void (RunTable::*act)())
{
    QAction* action = m_view->addAction(text, keys, this, act);
    action->setObjectName(name);
    action->setShortcutContext(Qt::WidgetShortcut);
    m_rowActions << action;
    return action;
}

std::vector<int> RunTable::selectedRows() const
{
    std::vector<int> rows;
    for (const QModelIndex& row : m_view->selectionModel()->selectedRows())
        rows.push_back(m_sorted->mapToSource(row).row());
    return rows;
}

std::vector<std::filesystem::path> RunTable::foldersOf(const std::vector<int>& rows) const
{
    std::vector<std::filesystem::path> folders(rows.size());
    std::ranges::transform(rows, folders.begin(), [this](int row) { return m_model->run(row).folder; });
    return folders;
}

void RunTable::rename()
{
    editColumn(0);
}

void RunTable::annotate()
{
    editColumn(m_model->columnCount() - 1);
}

void RunTable::editColumn(int column)
{
    const QModelIndex cell = m_sorted->index(m_view->selectionModel()->selection().front().top(), column);
    m_view->setCurrentIndex(cell);
    m_view->scrollTo(cell);
    m_view->edit(cell);
}

void RunTable::toggleSelected()
{
    const auto isTicked = [this](int row) { return m_model->index(row, 0).data(Qt::CheckStateRole) == Qt::Checked; };
    const std::vector<int> selected = selectedRows();
    const bool ticks = !std::ranges::all_of(selected, isTicked);
    std::vector<int> rows;
    for (int row = 0; row < m_model->rowCount(); ++row) {
        if (std::ranges::count(selected, row) > 0 ? ticks : isTicked(row))
            rows.push_back(row);
    }
    m_model->setTicked(foldersOf(rows));
}

void RunTable::drawSelected()
{
    m_model->setTicked(foldersOf(selectedRows()));
}

void RunTable::drawAll()
{
    std::vector<int> rows(m_model->rowCount());
    std::iota(rows.begin(), rows.end(), 0);
    m_model->setTicked(foldersOf(rows));
}

void RunTable::trash()
{
    for (const int row : selectedRows()) {
        const ComparedRun& run = m_model->run(row);
        if (run.log)
            m_model->removeLogged(run.folder);
        else if (const QString fault = m_session->list()->moveToTrash(run); !fault.isEmpty())
            emit failed(fault);
        else
            m_session->stopShowing(run.folder);
    }
}

void RunTable::offerProjects()
{
    m_project->clear();
    m_project->addItem(tr("All projects"));
    for (const std::string& project : m_model->projects()) {
        m_project->addItem(QString::fromStdString(m_session->list()->projects()->labelOf(project).name),
                           QString::fromStdString(project));
        if (project == m_model->project())
            m_project->setCurrentIndex(m_project->count() - 1);
    }
    m_project->setVisible(m_project->count() > 2);
}

void RunTable::refresh()
{
    for (QAction* action : m_rowActions)
        action->setEnabled(m_view->selectionModel()->hasSelection());
    // A log is another program's: it is never written to or deleted.
    const std::vector<int> selected = selectedRows();
    const auto isLogged = [this](int row) { return m_model->run(row).log != nullptr; };
    for (QAction* action : m_labelActions)
        action->setEnabled(!selected.empty() && std::ranges::none_of(selected, isLogged));
    const bool closes = !selected.empty() && std::ranges::all_of(selected, isLogged);
    const QString plainBefore = m_trashing->iconText();
    m_trashing->setText(closes ? tr("&Close Log") : tr("Move to &Trash"));
    m_trashing->setToolTip(m_trashing->toolTip().replace(plainBefore, m_trashing->iconText()));
    m_trashing->setIcon(icon(closes ? "close" : "delete"));

    std::int64_t drawn = 0;
    for (const RunGroup& group : m_model->groups())
        drawn += std::ssize(group.runs);
    const QString rows = RunText::count(m_model->rowCount());
    m_count->setText(
        m_model->rowCount() == m_model->runCount()
            ? tr("%1 of %2 drawn").arg(RunText::count(drawn), rows)
            : tr("%1 of %2 drawn, %3 not listed")
                  .arg(RunText::count(drawn), rows, RunText::count(m_model->runCount() - m_model->rowCount())));
}

} // namespace strata
