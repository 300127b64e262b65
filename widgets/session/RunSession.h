#pragma once

#include "session/RunData.h"

#include <QObject>

#include <memory>

namespace strata {

class BackgroundTask;
class RunListModel;
class RunQueue;
class Runner;

/// The window's runs: the list of them, the one that is training, those that wait, and the one on show.
class RunSession : public QObject {
    Q_OBJECT

public:
    /// New runs go into `runsFolder`.
    explicit RunSession(const std::filesystem::path& runsFolder, QObject* parent = nullptr);

    Runner* runner() const { return m_runner; }
    RunListModel* list() const { return m_list; }
    RunQueue* queue() const { return m_queue; }
    /// Null until one is chosen or started.
    const std::shared_ptr<const RunData>& shown() const { return m_shown; }

    /// Starts a run and shows it. `title` names its folder, and `threads` 0 takes every core.
    void train(const Experiment& experiment, const QString& title, const std::string& device, int threads);
    /// Loads a run from anywhere in the background, lists it and shows it.
    void show(const std::filesystem::path& folder);

signals:
    void shownChanged();
    /// shown() has grown, or has a new record.
    void shownAdvanced();
    /// A run could not be started or loaded.
    void failed(const QString& message);

private:
    void setShown(std::shared_ptr<const RunData> run);

    Runner* m_runner;
    RunListModel* m_list;
    RunQueue* m_queue;
    BackgroundTask* m_loading;
    std::shared_ptr<const RunData> m_shown;
    /// To go back to, should the run that is starting be refused.
    std::shared_ptr<const RunData> m_shownBefore;
};

} // namespace strata
