#pragma once

#include "runs/store/RunLabel.h"
#include "sweeps/Sweep.h"

#include <QObject>

namespace strata {

/// The runs on one source of data are a project. This is its key.
std::string projectOf(const Experiment& experiment);

/// What the user has called projects and sweeps, and which runs a sweep has made. It lies in the runs folder.
class Projects : public QObject {
    Q_OBJECT

public:
    explicit Projects(const std::filesystem::path& runsFolder, QObject* parent = nullptr);

    /// Of a project or a sweep, by its key. The name is never empty.
    RunLabel labelOf(const std::string& key) const;
    /// Throws InputError or std::system_error.
    void setLabel(const std::string& key, const RunLabel& label);

    /// The key of the sweep that a run belongs to, or an empty one.
    std::string sweepOf(const std::filesystem::path& run) const;
    /// They are remembered after they have left the queue.
    void noteSweeps(const std::vector<Sweep>& sweeps);

signals:
    void changed();

private:
    /// Another window may have written since.
    void load();
    void store() const;

    std::filesystem::path m_folder;
    std::map<std::string, RunLabel> m_labels;
    /// By the name of a run's folder.
    std::map<std::string, std::string> m_sweeps;
};

} // namespace strata
