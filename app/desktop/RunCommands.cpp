#include "desktop/RunCommands.h"

#include "common/Icons.h"
#include "desktop/DeviceMenu.h"
#include "runner/Runner.h"
#include "session/Document.h"
#include "session/RunSession.h"

#include <QFileInfo>

namespace strata {

RunCommands::RunCommands(Document* document, RunSession* session, QWidget* window)
    : QObject(window),
      m_document(document),
      m_session(session),
      m_train(new QAction(icon("train", &Colours::onAccent), {}, this)),
      m_pause(new QAction(icon("pause"), tr("&Pause"), this)),
      m_stop(new QAction(icon("stop"), tr("&Stop"), this)),
      m_devices(new DeviceMenu(window))
{
    m_train->setObjectName("train");
    m_train->setShortcut(Qt::Key_F5);
    m_train->setIconVisibleInMenu(false);
    m_pause->setObjectName("pause");
    m_pause->setShortcut(Qt::Key_F6);
    m_pause->setToolTip(tr("Pause (F6)"));
    m_stop->setObjectName("stop");
    m_stop->setShortcut(Qt::SHIFT | Qt::Key_F5);
    m_stop->setToolTip(tr("Stop, and save a checkpoint to resume from (Shift+F5)"));

    connect(m_train, &QAction::triggered, this, &RunCommands::train);
    connect(m_pause, &QAction::triggered, session->runner(), &Runner::pause);
    connect(m_stop, &QAction::triggered, session->runner(), &Runner::stop);
    connect(session->runner(), &Runner::stateChanged, this, &RunCommands::follow);
    session->setPlacement([this] { return Placement{m_devices->device(), m_devices->threads()}; });
    follow();
}

void RunCommands::train()
{
    if (m_session->runner()->state() == Runner::State::Paused) {
        m_session->runner()->goOn();
        return;
    }
    const QString& file = m_document->filePath();
    const QString title = file.isEmpty() ? m_document->title() : QFileInfo(file).completeBaseName();
    m_session->train(m_document->experiment(), title);
}

void RunCommands::follow()
{
    using enum Runner::State;
    const Runner::State state = m_session->runner()->state();
    m_train->setText(state == Paused ? tr("&Continue") : tr("&Train"));
    m_train->setToolTip(state == Paused ? tr("Go on with the paused run (F5)") : tr("Start a new run (F5)"));
    m_train->setEnabled((state == Idle && !m_isWaiting) || state == Paused);
    m_pause->setEnabled(state == Running);
    m_stop->setEnabled(state == Running || state == Paused);
}

void RunCommands::setWaiting(bool waiting)
{
    m_isWaiting = waiting;
    follow();
}

void RunCommands::startFromWeights(const std::filesystem::path& source)
{
    Experiment experiment = m_document->experiment();
    experiment.training.settings.set("init", std::filesystem::absolute(source).string());
    m_document->edit(tr("Start from Weights"), std::move(experiment));
}

} // namespace strata
