#include "session/RunSession.h"

#include "runs/RunFolder.h"
#include "session/BackgroundTask.h"
#include "session/RunListModel.h"
#include "session/RunQueue.h"
#include "session/Runner.h"

namespace strata {
namespace {

std::shared_ptr<const RunData> loadRun(const std::filesystem::path& folder)
{
    const RunFolder run(folder);
    return std::make_shared<RunData>(RunData{.folder = run.path(),
                                             .experiment = run.experiment(),
                                             .record = run.record(),
                                             .curves = run.curves(),
                                             .messages = run.messages()});
}

} // namespace

RunSession::RunSession(const std::filesystem::path& runsFolder, QObject* parent)
    : QObject(parent),
      m_runner(new Runner(this)),
      m_list(new RunListModel(std::filesystem::absolute(runsFolder).lexically_normal(), this)),
      m_queue(new RunQueue(this)),
      m_loading(new BackgroundTask(this))
{
    connect(m_runner, &Runner::recorded, this, [this] {
        m_shownBefore.reset();
        m_list->put({m_runner->run()->folder, m_runner->run()->record});
    });
    connect(m_runner, &Runner::abandoned, this, [this](const QString& reason) {
        if (m_shown && !m_list->find(m_shown->folder).isValid())
            setShown(std::exchange(m_shownBefore, nullptr));
        if (!reason.isEmpty() && !m_queue->isTraining())
            emit failed(tr("Training did not start. %1").arg(reason));
    });
    connect(m_loading, &BackgroundTask::failed, this,
            [this](const QString& reason) { emit failed(tr("The run cannot be shown. %1").arg(reason)); });
}

void RunSession::train(const Experiment& experiment, const QString& title, const std::string& device, int threads)
{
    if (m_runner->state() != Runner::State::Idle)
        return;
    m_loading->cancel();
    m_shownBefore = m_shown;
    m_runner->start({.experiment = experiment,
                     .folder = newRunPath(m_list->folder(), title.toStdString()),
                     .device = device,
                     .threads = threads});
    setShown(m_runner->run());
}

void RunSession::show(const std::filesystem::path& folder)
{
    if (m_runner->state() != Runner::State::Idle && m_runner->run()->folder == folder) {
        m_loading->cancel();
        setShown(m_runner->run());
        return;
    }
    m_loading->run([folder](const auto&) { return loadRun(folder); },
                   [this](std::shared_ptr<const RunData> run) {
                       m_list->put({run->folder, run->record});
                       setShown(std::move(run));
                   });
}

void RunSession::setShown(std::shared_ptr<const RunData> run)
{
    if (run == m_shown)
        return;
    m_shown = std::move(run);
    emit shownChanged();
}

} // namespace strata
