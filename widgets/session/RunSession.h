#pragma once

#include "runner/RunData.h"

#include <QObject>

#include <functional>
#include <memory>

namespace strata {

class RunListModel;
class RunQueue;
class RunWatcher;
class Runner;
struct Order;
struct Continuation;

/// Where a run trains.
struct Placement {
    std::string device = "cpu";
    /// 0 takes every core.
    int threads = 0;
};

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

    /// Of the next new run. A resumed run keeps its own.
    Placement placement() const { return m_placement ? m_placement() : Placement(); }
    void setPlacement(std::function<Placement()> placement) { m_placement = std::move(placement); }

    /// These two start a run and show it, unless one is under way. `title` names its folder.
    void train(const Experiment& experiment, const QString& title);
    void goOn(const Continuation& continuation);
    /// Steers the run on show, whichever process trains it.
    void steer(const Order& order);
    /// Loads a run from anywhere in the background, lists it, shows it and follows it.
    void show(const std::filesystem::path& folder);
    /// If that run is on show, none is.
    void stopShowing(const std::filesystem::path& folder);

signals:
    /// train() or goOn() has begun a run.
    void started();
    void shownChanged();
    /// The curves of shown() have grown. It comes more often than shownAdvanced(), but only for the window's own run.
    void shownMeasured();
    /// shown() has grown, or has a new record.
    void shownAdvanced();
    /// A run could not be started, steered or loaded.
    void failed(const QString& message);

private:
    void followRunner();
    void followWatcher();
    void start(RunRequest request);
    void showOwn();
    void noticeOtherWriter();
    void setShown(std::shared_ptr<const RunData> run);

    Runner* m_runner;
    RunListModel* m_list;
    RunQueue* m_queue;
    RunWatcher* m_watcher;
    std::function<Placement()> m_placement;
    std::shared_ptr<const RunData> m_shown;
    /// To go back to, should the run that is starting be refused.
    std::shared_ptr<const RunData> m_shownBefore;
};

} // namespace strata
