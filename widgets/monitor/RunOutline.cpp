#include "monitor/RunOutline.h"

#include "common/Controls.h"
#include "session/Projects.h"
#include "session/RunListModel.h"

#include <algorithm>

namespace strata {

RunOutline::RunOutline(RunListModel* list, QObject* parent) : QAbstractListModel(parent), m_list(list)
{
    connect(list, &RunListModel::modelReset, this, &RunOutline::rebuild);
    connect(list, &RunListModel::rowsInserted, this, &RunOutline::rebuild);
    connect(list, &RunListModel::dataChanged, this, &RunOutline::rebuild);
    connect(list->projects(), &Projects::changed, this, &RunOutline::rebuild);
    rebuild();
}

QString RunOutline::noteOf(const Row& row) const
{
    const QModelIndex listed = m_list->find(row.runs.front());
    return QString::fromStdString(row.kind == Row::Kind::Run && listed.isValid()
                                      ? m_list->run(listed.row()).label.note
                                      : m_list->projects()->labelOf(row.key).note);
}

QModelIndex RunOutline::find(const std::filesystem::path& run) const
{
    const auto found = std::ranges::find_if(
        m_rows, [&](const Row& row) { return row.kind == Row::Kind::Run && row.runs.front() == run; });
    return found == m_rows.end() ? QModelIndex() : index(static_cast<int>(found - m_rows.begin()));
}

QModelIndex RunOutline::reveal(const std::filesystem::path& run)
{
    if (const QModelIndex listed = m_list->find(run); listed.isValid() && !find(run).isValid()) {
        m_unfolded[m_list->run(listed.row()).project] = m_unfolded[m_list->projects()->sweepOf(run)] = true;
        rebuild();
    }
    return find(run);
}

void RunOutline::toggle(const QModelIndex& index)
{
    m_unfolded[row(index).key] = !row(index).isUnfolded;
    rebuild();
}

void RunOutline::setSearch(const QString& words)
{
    m_search = words.split(' ', Qt::SkipEmptyParts);
    rebuild();
}

bool RunOutline::isFound(int listed, const std::string& sweep) const
{
    if (m_search.isEmpty())
        return true;
    const ListedRun& run = m_list->run(listed);
    QString text = run.name() + ' ' + QString::fromStdString(run.label.note);
    for (const std::string& key : {run.project, sweep.empty() ? run.project : sweep}) {
        const RunLabel label = m_list->projects()->labelOf(key);
        text += QString::fromStdString(' ' + label.name + ' ' + label.note);
    }
    return std::ranges::all_of(m_search, [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
}

bool RunOutline::isUnfolded(const std::string& key, Row::Kind kind) const
{
    return !m_search.isEmpty() || (m_unfolded.contains(key) ? m_unfolded.at(key) : kind == Row::Kind::Project);
}

void RunOutline::appendProject(std::vector<Row>& rows, const std::string& project,
                               const std::vector<std::pair<int, std::string>>& runs) const
{
    Row heading{.kind = Row::Kind::Project, .key = project, .isUnfolded = isUnfolded(project, Row::Kind::Project)};
    std::vector<Row> items;
    for (const auto& [listed, sweep] : runs) {
        heading.runs.push_back(m_list->run(listed).folder);
        auto item = sweep.empty() ? items.end() : std::ranges::find(items, sweep, &Row::key);
        if (item == items.end())
            item = items.insert(item, {.kind = sweep.empty() ? Row::Kind::Run : Row::Kind::Sweep, .key = sweep});
        item->runs.insert(item->runs.begin(), heading.runs.back());
    }
    rows.push_back(heading);
    for (Row& item : std::span(items).first(heading.isUnfolded ? items.size() : 0)) {
        item.isUnfolded = item.kind == Row::Kind::Sweep && isUnfolded(item.key, item.kind);
        rows.push_back(item);
        for (const std::filesystem::path& run : std::span(item.runs).first(item.isUnfolded ? item.runs.size() : 0))
            rows.push_back({.runs = {run}, .isInSweep = true});
    }
}

void RunOutline::rebuild()
{
    std::vector<std::string> projects;
    std::map<std::string, std::vector<std::pair<int, std::string>>> members;
    for (int listed = 0; listed < m_list->rowCount(); ++listed) {
        const ListedRun& run = m_list->run(listed);
        const std::string sweep = m_list->projects()->sweepOf(run.folder);
        if (!isFound(listed, sweep))
            continue;
        if (!members.contains(run.project))
            projects.push_back(run.project);
        members[run.project].emplace_back(listed, sweep);
    }
    std::vector<Row> rows;
    for (const std::string& project : projects)
        appendProject(rows, project, members.at(project));
    if (rows != m_rows) {
        beginResetModel();
        m_rows = std::move(rows);
        endResetModel();
    } else if (!m_rows.empty()) {
        emit dataChanged(index(0), index(rowCount() - 1));
    }
}

int RunOutline::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

QVariant RunOutline::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const Row& shown = row(index);
    const bool isRun = shown.kind == Row::Kind::Run;
    if (role == Qt::ToolTipRole) {
        const std::string place = isRun                              ? shown.runs.front().string()
                                  : shown.kind == Row::Kind::Project ? shown.key
                                                                     : "";
        return plainToolTip(QStringList{index.data().toString(), noteOf(shown), QString::fromStdString(place)}
                                .join('\n')
                                .replace("\n\n", "\n")
                                .trimmed());
    }
    if (isRun)
        return m_list->find(shown.runs.front()).data(role);
    return role == Qt::DisplayRole ? QString::fromStdString(m_list->projects()->labelOf(shown.key).name) : QVariant();
}

} // namespace strata
