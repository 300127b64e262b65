#pragma once

#include "runs/store/RunLabel.h"
#include "runs/store/RunRecord.h"

#include <QAbstractListModel>

#include <filesystem>
#include <vector>

namespace strata {

class BackgroundTask;
class Projects;

struct ListedRun {
    std::filesystem::path folder;
    RunRecord record;
    RunLabel label;
    /// See projectOf().
    std::string project;

    /// The one that the user gave it, or else its folder's.
    QString name() const;

    bool operator==(const ListedRun&) const = default;
};

/// The runs in one folder and those opened from elsewhere, newest first. A row's text is the run's name.
class RunListModel : public QAbstractListModel {
    Q_OBJECT

public:
    explicit RunListModel(std::filesystem::path folder, QObject* parent = nullptr);

    const std::filesystem::path& folder() const { return m_folder; }
    Projects* projects() const { return m_projects; }
    const ListedRun& run(int row) const { return m_runs[row]; }
    /// Not valid for a run that is not listed.
    QModelIndex find(const std::filesystem::path& folder) const;
    /// Of any run, listed or not.
    QString nameOf(const std::filesystem::path& folder) const;

    /// The listed runs that lie outside folder().
    std::vector<std::filesystem::path> outsiders() const;
    /// Reads the list again in the background, with `more` runs from elsewhere. Those that are gone drop out.
    void refresh(const std::vector<std::filesystem::path>& more = {});
    /// Adds a run or brings its record up to date.
    void put(const ListedRun& run);
    /// Of a listed run, once it has been stored.
    void setLabel(const std::filesystem::path& folder, const RunLabel& label);

    /// Returns why a run was left as it was, or an empty text.
    QString moveToTrash(const ListedRun& run);

    /// The colours that runs have on the Compare page's charts, for Theme::seriesColour().
    void setColours(std::map<std::filesystem::path, int> colours);
    std::optional<int> colour(const std::filesystem::path& folder) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;

signals:
    void coloursChanged();

private:
    void take(std::vector<ListedRun> runs);

    std::filesystem::path m_folder;
    std::vector<ListedRun> m_runs;
    std::map<std::filesystem::path, int> m_colours;
    /// Asked for by a refresh() that has not answered yet.
    std::vector<std::filesystem::path> m_awaited;
    BackgroundTask* m_listing;
    Projects* m_projects;
};

} // namespace strata
