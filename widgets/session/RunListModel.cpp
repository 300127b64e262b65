#include "session/RunListModel.h"

#include "common/Controls.h"
#include "core/Error.h"
#include "runs/store/RunFolder.h"
#include "session/BackgroundTask.h"
#include "session/Projects.h"
#include "session/RunText.h"

#include <algorithm>
#include <mutex>

#include <QFile>

namespace strata {
namespace {

bool newer(const ListedRun& one, const ListedRun& other)
{
    // Within one second, "mlp-10" follows "mlp-9".
    const auto order = [](const ListedRun& run) {
        return std::tuple(run.record.started, run.folder.native().size(), std::string_view(run.folder.native()));
    };
    return order(one) > order(other);
}

/// A run's experiment is read once, as the list is read every few seconds.
std::string projectOfRun(const RunFolder& run)
try {
    static std::mutex mutex;
    static std::map<std::pair<std::filesystem::path, std::int64_t>, std::string> known;
    const std::lock_guard lock(mutex);
    const std::pair key(run.path(), run.record().started);
    return known.contains(key) ? known.at(key) : known.emplace(key, projectOf(run.experiment())).first->second;
} catch (const InputError&) {
    return {};
}

ListedRun listingOf(const RunFolder& run)
{
    ListedRun listed{run.path(), run.record(), {}, projectOfRun(run)};
    try {
        listed.label = readRunLabel(run.path());
    } catch (const InputError&) {
        listed.label = {}; // Renaming it tells what is wrong.
    }
    return listed;
}

std::vector<ListedRun> readList(const std::filesystem::path& parent, const std::vector<std::filesystem::path>& others)
{
    std::vector<ListedRun> runs;
    for (const RunFolder& run : listRuns(parent))
        runs.push_back(listingOf(run));
    for (const std::filesystem::path& folder : others) {
        try {
            const RunFolder run(folder);
            if (std::ranges::find(runs, run.path(), &ListedRun::folder) == runs.end())
                runs.push_back(listingOf(run));
        } catch (const InputError&) {
            continue; // It was moved or deleted since it was opened.
        }
    }
    std::ranges::sort(runs, newer);
    return runs;
}

} // namespace

QString ListedRun::name() const
{
    return QString::fromStdString(label.name.empty() ? folder.filename().string() : label.name);
}

RunListModel::RunListModel(std::filesystem::path folder, QObject* parent)
    : QAbstractListModel(parent),
      m_folder(std::move(folder)),
      m_listing(new BackgroundTask(this)),
      m_projects(new Projects(m_folder, this))
{
}

QModelIndex RunListModel::find(const std::filesystem::path& folder) const
{
    const auto found = std::ranges::find(m_runs, folder, &ListedRun::folder);
    return found == m_runs.end() ? QModelIndex() : index(static_cast<int>(found - m_runs.begin()));
}

QString RunListModel::nameOf(const std::filesystem::path& folder) const
{
    const QModelIndex listed = find(folder);
    return listed.isValid() ? run(listed.row()).name() : ListedRun{.folder = folder}.name();
}

std::vector<std::filesystem::path> RunListModel::outsiders() const
{
    std::vector<std::filesystem::path> folders = m_awaited;
    for (const ListedRun& listed : m_runs) {
        if (listed.folder.parent_path() != m_folder && std::ranges::count(folders, listed.folder) == 0)
            folders.push_back(listed.folder);
    }
    return folders;
}

void RunListModel::refresh(const std::vector<std::filesystem::path>& more)
{
    m_awaited.insert(m_awaited.end(), more.begin(), more.end());
    m_listing->run([folder = m_folder, others = outsiders()](const auto&) { return readList(folder, others); },
                   [this](std::vector<ListedRun> runs) {
                       m_awaited.clear();
                       take(std::move(runs));
                   });
}

void RunListModel::take(std::vector<ListedRun> runs)
{
    if (!std::ranges::equal(runs, m_runs, {}, &ListedRun::folder, &ListedRun::folder)) {
        beginResetModel();
        m_runs = std::move(runs);
        endResetModel();
        return;
    }
    for (int row = 0; row < std::ssize(runs); ++row) {
        if (std::exchange(m_runs[row], runs[row]) != runs[row])
            emit dataChanged(index(row), index(row));
    }
}

void RunListModel::put(const ListedRun& run)
{
    if (const QModelIndex known = find(run.folder); known.isValid()) {
        if (std::exchange(m_runs[known.row()].record, run.record) == run.record)
            return;
        emit dataChanged(known, known);
    } else {
        const auto place = std::ranges::lower_bound(m_runs, run, newer);
        const int row = static_cast<int>(place - m_runs.begin());
        beginInsertRows({}, row, row);
        m_runs.insert(place, run);
        endInsertRows();
    }
    // A listing that is under way would answer with what was true before.
    if (m_listing->isRunning())
        refresh();
}

void RunListModel::setLabel(const std::filesystem::path& folder, const RunLabel& label)
{
    if (const QModelIndex known = find(folder); known.isValid()) {
        m_runs[known.row()].label = label;
        emit dataChanged(known, known);
        refresh();
    }
}

QString RunListModel::moveToTrash(const ListedRun& run)
{
    if (run.record.state == RunState::Running)
        return tr("“%1” is still training. Stop it first.").arg(run.name());
    QFile folder(QString::fromStdString(run.folder.string()));
    if (!folder.moveToTrash())
        return tr("“%1” cannot be moved to the trash, and is left as it was. %2").arg(run.name(), folder.errorString());
    refresh();
    return {};
}

void RunListModel::setColours(std::map<std::filesystem::path, int> colours)
{
    m_colours = std::move(colours);
    emit coloursChanged();
}

std::optional<int> RunListModel::colour(const std::filesystem::path& folder) const
{
    const auto found = m_colours.find(folder);
    return found == m_colours.end() ? std::nullopt : std::optional(found->second);
}

int RunListModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_runs.size());
}

QVariant RunListModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const ListedRun& listed = run(index.row());
    switch (role) {
    case Qt::DisplayRole: return listed.name();
    case Qt::AccessibleDescriptionRole: return RunText::state(listed.record, {});
    case Qt::ToolTipRole: return plainToolTip(QString::fromStdString(listed.folder.string()));
    default: return {};
    }
}

} // namespace strata
