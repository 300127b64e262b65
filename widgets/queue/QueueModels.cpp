#include "queue/QueueModels.h"

#include "common/Controls.h"
#include "session/RunQueue.h"
#include "session/RunText.h"
#include "sweeps/RunSettings.h"

#include <set>

namespace strata {
namespace {

enum QueueColumn { Title, Varies, Done, Best, State, QueueColumns };

QVariant alignment(bool isNumber)
{
    return (Qt::AlignVCenter | (isNumber ? Qt::AlignRight : Qt::AlignLeft)).toInt();
}

QString whatVaries(const Sweep& sweep)
{
    QStringList parts;
    for (const auto& [key, value] : sweep.trials.front().variant)
        parts << QString::fromStdString(shortKey(key));
    std::set<std::optional<std::int64_t>> seeds;
    for (const Trial& trial : sweep.trials)
        seeds.insert(trial.seed);
    if (seeds.size() > 1)
        parts << QueueModel::tr("%1 seeds").arg(seeds.size());
    if (sweep.folds > 0)
        parts << QueueModel::tr("%1 folds").arg(sweep.folds);
    return parts.isEmpty() ? QueueModel::tr("Nothing") : parts.join(" × ");
}

QString bestOf(const Sweep& sweep)
{
    const auto headline = resultsOf(sweep).headline();
    if (!headline)
        return {};
    const MetricName name(headline->first);
    return (name.source == "test" ? QueueModel::tr("%1 held out") : QueueModel::tr("%1 in validation"))
        .arg(RunText::value(name.measure, headline->second));
}

} // namespace

QueueModel::QueueModel(const RunQueue* queue, QObject* parent) : QAbstractTableModel(parent), m_queue(queue)
{
    connect(queue, &RunQueue::changed, this, &QueueModel::follow);
    follow();
}

void QueueModel::follow()
{
    QList<QStringList> rows;
    for (const Sweep& sweep : m_queue->sweeps())
        rows << cellsOf(sweep);
    if (rows.size() != m_rows.size()) {
        beginResetModel();
        m_rows = rows;
        endResetModel();
    } else if (std::exchange(m_rows, rows) != rows) {
        emit dataChanged(index(0, 0), index(rowCount() - 1, QueueColumns - 1));
    }
}

QStringList QueueModel::cellsOf(const Sweep& sweep) const
{
    const auto count = [&](TrialState state) { return std::ranges::count(sweep.trials, state, &Trial::state); };
    const auto over = std::ranges::count_if(sweep.trials, &Trial::isOver);
    QString state = over == std::ssize(sweep.trials) ? tr("Done") : m_queue->isStarted() ? tr("Waiting") : tr("Held");
    if (count(TrialState::Running) > 0)
        state = tr("Running");
    if (count(TrialState::Failed) > 0)
        state = tr("%1, %2 failed").arg(state, RunText::count(count(TrialState::Failed)));
    return {QString::fromStdString(sweep.title), whatVaries(sweep),
            tr("%1 of %2").arg(RunText::count(over), RunText::count(std::ssize(sweep.trials))), bestOf(sweep), state};
}

int QueueModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int QueueModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : QueueColumns;
}

QVariant QueueModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const bool isNumber = index.column() == Done || index.column() == Best;
    switch (role) {
    case Qt::DisplayRole: return m_rows[index.row()][index.column()];
    case Qt::ToolTipRole: return plainToolTip(isNumber ? QString() : m_rows[index.row()][index.column()]);
    case Qt::TextAlignmentRole: return alignment(isNumber);
    case Qt::FontRole: return isNumber ? Theme::numberFont() : QVariant();
    default: return {};
    }
}

QVariant QueueModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation == Qt::Horizontal && role == Qt::DisplayRole)
        return QStringList{tr("Experiment"), tr("Varies"), tr("Runs done"), tr("Result"), tr("State")}.value(section);
    return role == Qt::TextAlignmentRole ? alignment(section == Done || section == Best) : QVariant();
}

void ResultsModel::setSweep(const Sweep* sweep)
{
    ResultsTable table = sweep != nullptr ? tabulate(*sweep) : ResultsTable();
    // While only cells change, the view keeps its place.
    const bool reshaped = table.rows.size() != m_table.rows.size() || table.columns.size() != m_table.columns.size();
    if (reshaped)
        beginResetModel();
    m_table = std::move(table);
    m_trials = sweep != nullptr ? sweep->trials : std::vector<Trial>();
    if (reshaped) {
        endResetModel();
    } else if (sweep != nullptr) {
        emit headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
        emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
    }
}

int ResultsModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_table.rows.size());
}

int ResultsModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_table.columns.size());
}

QVariant ResultsModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const ResultsTable::Row& row = m_table.rows[index.row()];
    const bool isNumber = m_table.columns[index.column()].isNumber;
    const bool isState = index.column() == ResultsTable::stateColumn;
    const QString failure = row.trial ? QString::fromStdString(m_trials[*row.trial].failure) : QString();
    const Colours& colours = Theme::colours();
    switch (role) {
    case Qt::DisplayRole: return isState && row.isBest ? tr("Best") : QString::fromStdString(row.cells[index.column()]);
    case Qt::ToolTipRole:
    case Qt::AccessibleDescriptionRole: return role == Qt::ToolTipRole ? plainToolTip(failure) : failure;
    case Qt::TextAlignmentRole: return alignment(isNumber);
    case Qt::ForegroundRole:
        return row.isBest ? colours.success : isState && !failure.isEmpty() ? colours.error : colours.text;
    case Qt::FontRole: {
        QFont font = isNumber ? Theme::numberFont() : QFont();
        font.setBold(row.isBest || !row.trial);
        return font;
    }
    default: return {};
    }
}

QVariant ResultsModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    if (role == Qt::DisplayRole)
        return QString::fromStdString(m_table.columns[section].title);
    return role == Qt::TextAlignmentRole ? alignment(m_table.columns[section].isNumber) : QVariant();
}

} // namespace strata
