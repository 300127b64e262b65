#include "runs/Job.h"

#include "diagnostics/Snapshot.h"
#include "runs/store/Failure.h"

#include <mutex>
#include <thread>
#include <utility>

namespace strata {

/// The lock is held only to add one event or to swap the whole update out, so neither side waits for the other's work.
class Job::Worker : public RunObserver {
public:
    explicit Worker(RunRequest request) : m_thread([this, own = std::move(request)] { work(own); }) {}
    ~Worker() override
    {
        m_control.stop();
        m_thread.join();
    }

    RunControl& control() { return m_control; }

    JobUpdate drain()
    {
        const std::scoped_lock lock(m_mutex);
        return std::exchange(m_update, {});
    }

private:
    void work(const RunRequest& request)
    {
        JobEnd end{.state = RunState::Stopped, .written = false};
        if (request.origin)
            m_past.emplace(request.folder);
        try {
            if (const std::optional<RunRecord> record = train(request, *this, m_control))
                end = {.state = record->state, .failure = record->failure};
        } catch (const std::exception& error) {
            end = {.state = RunState::Failed, .failure = describeFailure(error), .written = false};
        }
        keepLatest(&JobUpdate::end, end);
    }

    template <typename Event>
    void keepLatest(std::optional<Event> JobUpdate::* slot, Event event)
    {
        const std::scoped_lock lock(m_mutex);
        m_update.*slot = std::move(event);
    }

    template <typename Event>
    void keepEvery(std::vector<Event> JobUpdate::* queue, Event event)
    {
        const std::scoped_lock lock(m_mutex);
        (m_update.*queue).push_back(std::move(event));
    }

    void recorded(const RunRecord& record) override
    {
        if (m_past) {
            RunLog history = std::exchange(m_past, std::nullopt)->poll().history;
            const std::scoped_lock lock(m_mutex);
            m_update.history = std::move(history);
        }
        keepLatest(&JobUpdate::record, record);
    }

    void snapped(const Snapshot& snapshot) override
    {
        keepEvery(&JobUpdate::snapshots, std::make_shared<const Snapshot>(snapshot));
    }

    void measured(const Scalar& scalar) override { keepEvery(&JobUpdate::scalars, scalar); }
    void said(const RunMessage& message) override { keepEvery(&JobUpdate::messages, message); }
    void progressed(const RunProgress& progress) override { keepLatest(&JobUpdate::progress, progress); }
    bool wantsStatistics() const override { return true; }
    void sawStatistics(const std::vector<TensorStatistics>& all) override { keepLatest(&JobUpdate::statistics, all); }
    void sawMasks(const PredictedMasks& masks) override { keepLatest(&JobUpdate::masks, masks); }

    /// Until the history has been handed over.
    std::optional<RunFollower> m_past;
    RunControl m_control;
    std::mutex m_mutex;
    JobUpdate m_update;
    std::thread m_thread;
};

Job::Job(RunRequest request) : m_worker(std::make_unique<Worker>(std::move(request))) {}

Job::~Job() = default;

void Job::pause()
{
    m_worker->control().pause();
}

void Job::goOn()
{
    m_worker->control().goOn();
}

void Job::stop()
{
    m_worker->control().stop();
}

JobUpdate Job::drain()
{
    return m_worker->drain();
}

} // namespace strata
