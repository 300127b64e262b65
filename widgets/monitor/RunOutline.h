#pragma once

#include <QAbstractListModel>

#include <filesystem>
#include <map>

namespace strata {

class RunListModel;

/// The listed runs under their projects and sweeps, as far as those are unfolded and a search finds them.
class RunOutline : public QAbstractListModel {
    Q_OBJECT

public:
    struct Row {
        enum class Kind { Project, Sweep, Run };

        Kind kind = Kind::Run;
        /// Of a project or a sweep.
        std::string key;
        /// All of those under it, or the run itself.
        std::vector<std::filesystem::path> runs;
        bool isInSweep = false;
        bool isUnfolded = false;

        bool operator==(const Row&) const = default;
    };

    explicit RunOutline(RunListModel* list, QObject* parent = nullptr);

    const Row& row(const QModelIndex& index) const { return m_rows[index.row()]; }
    QString noteOf(const Row& row) const;
    /// Unfolds what holds the run. Not valid if it is not listed, or if the search hides it.
    QModelIndex reveal(const std::filesystem::path& run);
    QModelIndex find(const std::filesystem::path& run) const;
    void toggle(const QModelIndex& index);
    /// Every word must be in the name or the note of a run, of its sweep or of its project.
    void setSearch(const QString& words);

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;

private:
    bool isFound(int listed, const std::string& sweep) const;
    bool isUnfolded(const std::string& key, Row::Kind kind) const;
    void appendProject(std::vector<Row>& rows, const std::string& project,
                       const std::vector<std::pair<int, std::string>>& runs) const;
    void rebuild();

    RunListModel* m_list;
    std::vector<Row> m_rows;
    QStringList m_search;
    /// Projects start unfolded, and sweeps folded.
    std::map<std::string, bool> m_unfolded;
};

} // namespace strata
