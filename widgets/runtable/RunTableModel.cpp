#include "runtable/RunTableModel.h"

#include "common/Controls.h"
#include "common/TableCopy.h"
#include "core/Error.h"
#include "runs/store/RunFolder.h"
#include "session/BackgroundTask.h"
#include "session/RunText.h"

#include <QPainter>

#include <algorithm>

namespace strata {
namespace {

namespace fs = std::filesystem;
using Kind = RunColumn::Kind;

/// Of runs that appear at once, the newest so many are drawn.
constexpr int mostTickedAtOnce = 12;
/// Of more runs than this that are opened together, only the best few are drawn.
constexpr std::size_t mostPresented = 40;
/// Past this many rows that come or go, it is quicker to start the table afresh.
constexpr std::ptrdiff_t mostMergedRows = 30;

std::vector<ComparedRun> withSettings(std::vector<ComparedRun> runs, const std::stop_token& stop)
{
    for (ComparedRun& run : runs) {
        if (run.settings || run.log || stop.stop_requested())
            continue;
        try {
            run.settings = std::make_shared<RunSettings>(loadExperiment(run.folder / RunFolder::experimentFile));
        } catch (const InputError&) {
            continue; // Its row says so.
        }
    }
    return runs;
}

bool matches(const ComparedRun& run, const std::vector<RunColumn>& columns, const QString& word)
{
    return std::ranges::any_of(columns, [&](const RunColumn& column) {
        if (column.kind != Kind::Setting)
            return !column.isNumber && column.cell(run).text.contains(word, Qt::CaseInsensitive);
        const QString value = column.cell(run).text;
        const qsizetype equals = word.indexOf('=');
        if (equals >= 0 && !QString::fromStdString(column.key).contains(word.left(equals)) &&
            column.title() != word.left(equals))
            return false;
        return column.isNumber || equals >= 0 ? value == word.mid(equals + 1)
                                              : value.contains(word, Qt::CaseInsensitive);
    });
}

QString toolTipOf(const ComparedRun& run, const RunColumn& column)
{
    if (column.kind == Kind::State)
        return QString::fromStdString(run.record.failure);
    if (column.kind != Kind::Name)
        return column.isNumber ? QString() : column.cell(run).text;
    QStringList lines{QString::fromStdString(run.folder.string()), QString::fromStdString(run.label.note)};
    if (!run.settings && !run.log)
        lines << RunTableModel::tr("Its experiment cannot be read, so it is not compared.");
    lines.removeAll(QString());
    return lines.join('\n');
}

QColor stateColourOf(const ComparedRun& run)
{
    return Theme::colours().*(run.log ? &Colours::mutedText : RunText::stateColour(run.record));
}

} // namespace

RunTableModel::RunTableModel(RunListModel* list, QObject* parent)
    : QAbstractTableModel(parent), m_list(list), m_reading(new BackgroundTask(this))
{
    connect(list, &RunListModel::modelReset, this, &RunTableModel::follow);
    connect(list, &RunListModel::rowsInserted, this, &RunTableModel::follow);
    connect(list, &RunListModel::dataChanged, this, &RunTableModel::follow);
    connect(m_reading, &BackgroundTask::failed, this, &RunTableModel::failed);
}

void RunTableModel::setAwake(bool awake)
{
    m_awake = awake;
    follow();
}

void RunTableModel::setFilter(const QString& words)
{
    m_filter = words.split(' ', Qt::SkipEmptyParts);
    rebuild();
}

void RunTableModel::setProject(std::optional<std::string> project)
{
    if (std::exchange(m_project, std::move(project)) != m_project)
        rebuild();
}

std::vector<std::string> RunTableModel::projects() const
{
    std::vector<std::string> projects;
    for (const ComparedRun& run : m_all) {
        if (!run.log && std::ranges::count(projects, run.project) == 0)
            projects.push_back(run.project);
    }
    return projects;
}

void RunTableModel::present(const std::vector<fs::path>& folders)
{
    m_presented = folders;
    setTicked(folders.size() > mostPresented ? std::vector<fs::path>() : folders);
    follow();
}

void RunTableModel::narrowPresented()
{
    const std::set<fs::path> asked(m_presented.begin(), m_presented.end());
    std::vector<const ComparedRun*> runs;
    for (const ComparedRun& run : m_all) {
        if (asked.contains(run.folder))
            runs.push_back(&run);
    }
    if (runs.empty())
        return;
    m_presented.clear();
    const auto isOfFirst = [&](const ComparedRun* run) { return run->project == runs.front()->project; };
    m_project = std::ranges::all_of(runs, isOfFirst) ? std::optional(runs.front()->project) : std::nullopt;
    m_ticked.clear();
    const std::size_t drawn = runs.size() > mostPresented ? mostTickedAtOnce : runs.size();
    for (std::size_t count = 0; count < drawn; ++count) {
        const auto best = std::ranges::min_element(
            runs, [](const auto* one, const auto* other) { return one->record.best.beats(other->record.best); });
        m_ticked.insert((*best)->folder);
        runs.erase(best);
    }
}

void RunTableModel::setMergesRepeats(bool merges)
{
    m_mergesRepeats = merges;
    regroup();
}

void RunTableModel::setTicked(const std::vector<fs::path>& folders)
{
    m_ticked = {folders.begin(), folders.end()};
    for (int row = 0; row < m_list->rowCount(); ++row)
        m_seen.insert(m_list->run(row).folder);
    regroup();
}

void RunTableModel::addLogged(const std::vector<ComparedRun>& runs)
{
    for (const ComparedRun& run : runs) {
        std::erase_if(m_logged, [&](const ComparedRun& known) { return known.folder == run.folder; });
        m_logged.insert(m_logged.begin(), run);
        m_seen.erase(run.folder);
    }
    follow();
}

void RunTableModel::removeLogged(const fs::path& folder)
{
    std::erase_if(m_logged, [&](const ComparedRun& run) { return run.folder == folder; });
    follow();
}

void RunTableModel::follow()
{
    if (!m_awake)
        return;
    // A run's experiment never changes, but a new run may take the name of one that is gone.
    std::map<std::pair<std::string_view, std::int64_t>, std::shared_ptr<const RunSettings>> known;
    for (const ComparedRun& run : m_all)
        known[{run.folder.native(), run.record.started}] = run.settings;
    std::vector<ComparedRun> runs = m_logged;
    for (int row = 0; row < m_list->rowCount(); ++row) {
        const ListedRun& listed = m_list->run(row);
        runs.push_back({listed, known[{listed.folder.native(), listed.record.started}]});
    }
    m_reading->run([runs = std::move(runs)](const std::stop_token& stop) { return withSettings(runs, stop); },
                   [this](std::vector<ComparedRun> read) { take(std::move(read)); });
}

void RunTableModel::take(std::vector<ComparedRun> runs)
{
    m_all = std::move(runs);
    std::set<fs::path> listed;
    std::map<std::string, int> fresh;
    for (const ComparedRun& run : m_all) {
        listed.insert(run.folder);
        if (!m_seen.contains(run.folder) && fresh[run.project]++ < mostTickedAtOnce)
            m_ticked.insert(run.folder);
    }
    m_seen = std::move(listed);
    narrowPresented();
    if (m_project && std::ranges::count(projects(), *m_project) == 0)
        m_project.reset();
    rebuild();
}

void RunTableModel::rebuild()
{
    std::vector<ComparedRun> rows = m_all;
    std::erase_if(rows, [this](const ComparedRun& run) { return m_project && !run.log && run.project != m_project; });
    std::vector<RunColumn> columns = RunColumn::columnsFor(rows);
    const auto fails = [&](const ComparedRun& run) {
        return !std::ranges::all_of(m_filter, [&](const QString& word) { return matches(run, columns, word); });
    };
    if (std::erase_if(rows, fails) > 0)
        columns = RunColumn::columnsFor(rows);

    if (columns == m_columns && std::abs(std::ssize(rows) - std::ssize(m_rows)) <= mostMergedRows) {
        mergeRows(std::move(rows));
    } else {
        beginResetModel();
        m_rows = std::move(rows);
        m_columns = std::move(columns);
        endResetModel();
    }
    regroup();
    emit rebuilt();
}

/// Row by row, so that the selection and a name that is being typed outlast a queue that keeps adding runs.
void RunTableModel::mergeRows(std::vector<ComparedRun> rows)
{
    std::set<std::string> staying;
    for (const ComparedRun& run : rows)
        staying.insert(run.folder.native());
    const auto remove = [this](int row) {
        beginRemoveRows({}, row, row);
        m_rows.erase(m_rows.begin() + row);
        endRemoveRows();
    };
    for (int row = rowCount() - 1; row >= 0; --row) {
        if (!staying.contains(m_rows[row].folder.native()))
            remove(row);
    }
    for (int row = 0; row < std::ssize(rows); ++row) {
        if (row == rowCount() || m_rows[row].folder != rows[row].folder) {
            beginInsertRows({}, row, row);
            m_rows.insert(m_rows.begin() + row, std::move(rows[row]));
            endInsertRows();
        } else if (m_rows[row] != rows[row]) {
            m_rows[row] = std::move(rows[row]);
            emit dataChanged(index(row, 0), index(row, columnCount() - 1));
        }
    }
    while (m_rows.size() > rows.size()) // What has moved up.
        remove(rowCount() - 1);
}

void RunTableModel::regroup()
{
    std::vector<ComparedRun> ticked;
    std::copy_if(m_rows.rbegin(), m_rows.rend(), std::back_inserter(ticked),
                 [this](const ComparedRun& run) { return m_ticked.contains(run.folder); });
    std::vector<RunGroup> groups = m_grouper.group(ticked, m_mergesRepeats);
    if (groups == m_groups)
        return;
    m_groups = std::move(groups);

    const auto before = std::exchange(m_colours, {});
    for (const RunGroup& group : m_groups) {
        for (const ComparedRun& run : group.runs)
            m_colours[run.folder] = group.colour;
    }
    m_list->setColours(m_colours);
    for (int row = 0; row < rowCount(); ++row) {
        const auto colour = [&](const auto& colours) {
            return colours.contains(m_rows[row].folder) ? colours.at(m_rows[row].folder) : -1;
        };
        if (colour(before) != colour(m_colours))
            emit dataChanged(index(row, 0), index(row, 0), {Qt::CheckStateRole, Qt::DecorationRole});
    }
    emit groupsChanged();
}

int RunTableModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int RunTableModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_columns.size());
}

QVariant RunTableModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const ComparedRun& shown = run(index.row());
    const RunColumn& about = column(index.column());
    switch (role) {
    case Qt::DisplayRole:
    case Qt::EditRole: return about.cell(shown).text;
    case exactValueRole: {
        const std::optional<double> number = about.isNumber ? about.cell(shown).number : std::nullopt;
        return number ? QVariant(*number) : QVariant();
    }
    case Qt::TextAlignmentRole: return (Qt::AlignVCenter | (about.isNumber ? Qt::AlignRight : Qt::AlignLeft)).toInt();
    case Qt::FontRole: return about.isNumber ? Theme::numberFont() : QVariant();
    case Qt::ToolTipRole: return plainToolTip(toolTipOf(shown, about));
    case Qt::ForegroundRole: return about.kind == Kind::State ? stateColourOf(shown) : QVariant();
    case Qt::DecorationRole: return about.kind == Kind::Name ? swatch(shown) : QVariant();
    case Qt::CheckStateRole:
        return about.kind == Kind::Name ? m_colours.contains(shown.folder) ? Qt::Checked : Qt::Unchecked : QVariant();
    default: return {};
    }
}

QVariant RunTableModel::swatch(const ComparedRun& run) const
{
    constexpr int side = 10;
    constexpr int scale = 3;
    QPixmap dot(side * scale, side * scale);
    dot.setDevicePixelRatio(scale);
    dot.fill(Qt::transparent);
    if (const auto found = m_colours.find(run.folder); found != m_colours.end()) {
        QPainter painter(&dot);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setBrush(Theme::seriesColour(found->second));
        painter.drawEllipse(0, 0, side, side);
    }
    return dot;
}

QVariant RunTableModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    const RunColumn& about = column(section);
    switch (role) {
    case Qt::DisplayRole: return about.title();
    case Qt::ToolTipRole: return plainToolTip(about.explanation());
    case Qt::TextAlignmentRole: return (Qt::AlignVCenter | (about.isNumber ? Qt::AlignRight : Qt::AlignLeft)).toInt();
    default: return {};
    }
}

Qt::ItemFlags RunTableModel::flags(const QModelIndex& index) const
{
    Qt::ItemFlags flags = QAbstractTableModel::flags(index);
    if (!index.isValid())
        return flags;
    const Kind kind = column(index.column()).kind;
    return flags.setFlag(Qt::ItemIsEditable, (kind == Kind::Name || kind == Kind::Note) && !run(index.row()).log)
        .setFlag(Qt::ItemIsUserCheckable, kind == Kind::Name);
}

bool RunTableModel::setData(const QModelIndex& index, const QVariant& value, int role)
{
    if (!flags(index).testFlag(role == Qt::CheckStateRole ? Qt::ItemIsUserCheckable : Qt::ItemIsEditable))
        return false;
    const fs::path folder = run(index.row()).folder;
    if (role == Qt::CheckStateRole) {
        if (value.toInt() == Qt::Checked)
            m_ticked.insert(folder);
        else
            m_ticked.erase(folder);
        regroup();
        return true;
    }
    if (role != Qt::EditRole || value == data(index, role))
        return false;
    try {
        RunLabel label = readRunLabel(folder);
        (column(index.column()).kind == Kind::Name ? label.name : label.note) =
            value.toString().trimmed().toStdString();
        writeRunLabel(folder, label);
        m_rows[index.row()].label = label;
        std::ranges::find(m_all, folder, &ComparedRun::folder)->label = label;
        emit dataChanged(index, index);
        m_list->setLabel(folder, label);
        return true;
    } catch (const std::exception& error) {
        emit failed(error.what());
        return false;
    }
}

} // namespace strata
