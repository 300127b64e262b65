#pragma once

#include "runtable/RunColumns.h"

#include <QAbstractTableModel>

#include <set>

namespace strata {

class BackgroundTask;

/// The logged and the listed runs that pass a filter, newest first. Those that are ticked are drawn, as groups().
class RunTableModel : public QAbstractTableModel {
    Q_OBJECT

public:
    explicit RunTableModel(RunListModel* list, QObject* parent = nullptr);

    /// It follows the list only while it is awake, so that a hidden table costs nothing.
    void setAwake(bool awake);

    const ComparedRun& run(int row) const { return m_rows[row]; }
    const RunColumn& column(int column) const { return m_columns[column]; }
    /// Filtered or not.
    int runCount() const { return static_cast<int>(m_all.size()); }
    const std::vector<RunGroup>& groups() const { return m_groups; }

    /// Every word must be in a run's name, note or state, or be one of its values, alone or as in "batch_size=64".
    void setFilter(const QString& words);
    /// Only that project's runs are listed, beside logged ones. With none, all are.
    void setProject(std::optional<std::string> project);
    const std::optional<std::string>& project() const { return m_project; }
    /// Those that have runs, the latest first.
    std::vector<std::string> projects() const;
    void setMergesRepeats(bool merges);
    /// Ticks these, and no others.
    void setTicked(const std::vector<std::filesystem::path>& folders);
    /// The same, but of a great many only the best, and their project is the one that is listed.
    void present(const std::vector<std::filesystem::path>& folders);
    /// Runs from TensorBoard logs come first. One that is there already is replaced.
    void addLogged(const std::vector<ComparedRun>& runs);
    void removeLogged(const std::filesystem::path& folder);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

signals:
    void groupsChanged();
    /// After any change to the rows, the columns or runCount().
    void rebuilt();
    void failed(const QString& message);

private:
    void follow();
    void take(std::vector<ComparedRun> runs);
    void narrowPresented();
    void rebuild();
    void mergeRows(std::vector<ComparedRun> rows);
    void regroup();
    QVariant swatch(const ComparedRun& run) const;

    RunListModel* m_list;
    BackgroundTask* m_reading;
    std::vector<ComparedRun> m_logged;
    std::vector<ComparedRun> m_all;
    std::vector<ComparedRun> m_rows;
    std::vector<RunColumn> m_columns;
    QStringList m_filter;
    std::optional<std::string> m_project;
    /// What present() was given, until the list has them.
    std::vector<std::filesystem::path> m_presented;

    std::set<std::filesystem::path> m_ticked;
    /// Runs that have been ticked, or left unticked, on first sight.
    std::set<std::filesystem::path> m_seen;
    RunGrouper m_grouper;
    std::vector<RunGroup> m_groups;
    std::map<std::filesystem::path, int> m_colours;
    bool m_mergesRepeats = true;
    bool m_awake = false;
};

} // namespace strata
