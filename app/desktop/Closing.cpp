#include "desktop/Closing.h"

#include "core/Places.h"
#include "desktop/FileCommands.h"
#include "runner/Runner.h"
#include "session/RunListModel.h"
#include "session/RunQueue.h"
#include "session/RunSession.h"
#include "viewer/SampleViewer.h"

#include <QMessageBox>
#include <QProcess>
#include <QPushButton>
#include <QStandardPaths>

namespace strata {
namespace {

bool mayLoseStrokes(QWidget* window)
{
    if (std::ranges::none_of(window->findChildren<SampleViewer*>(), &SampleViewer::hasUnsavedStrokes))
        return true;
    QMessageBox box(QMessageBox::NoIcon, Closing::tr("Unsaved Strokes"),
                    Closing::tr("You have painted on a mask in the viewer, and not saved it."),
                    QMessageBox::Discard | QMessageBox::Cancel, window);
    box.setDefaultButton(QMessageBox::Cancel);
    return box.exec() == QMessageBox::Discard;
}

} // namespace

Closing::Closing(FileCommands* files, RunSession* session, QWidget* window)
    : QObject(window), m_files(files), m_session(session), m_window(window)
{
    connect(session->runner(), &Runner::stateChanged, this, [this] {
        if (m_stage == Stage::Saving && m_session->runner()->state() == Runner::State::Idle)
            finish();
    });
}

bool Closing::mayClose()
{
    if (m_stage != Stage::Open)
        return m_stage == Stage::Settled;
    if (!mayLoseStrokes(m_window) || !askAboutRun() || !m_files->mayDiscard())
        return false;
    if (m_session->runner()->state() == Runner::State::Idle)
        return true;

    // Saving can take a while. The window goes on drawing meanwhile, but takes no edit that would be lost.
    m_stage = Stage::Saving;
    m_window->setEnabled(false);
    m_session->runner()->stop();
    return false;
}

bool Closing::askAboutRun()
{
    m_keepsTraining = false;
    const Runner& runner = *m_session->runner();
    if (runner.state() != Runner::State::Running && runner.state() != Runner::State::Paused)
        return true;
    const std::shared_ptr<const RunData> run = runner.run();
    // The queue needs the window to take its run's results, and a full disk would end the run at once.
    const bool canGoOn = run->isTraining() && !run->progress->waitsForSpace && !m_session->queue()->isTraining();
    const QString text = canGoOn ? tr("“%1” can go on training in the background, and Strata will show it when you "
                                      "come back. If you stop it, you can resume it later.")
                                 : tr("Closing stops “%1”. Its curves and its weights so far are kept.");
    QMessageBox box(QMessageBox::NoIcon, tr("Training Is Under Way"), text.arg(m_session->list()->nameOf(run->folder)),
                    QMessageBox::Yes | QMessageBox::Cancel, m_window);
    box.setTextFormat(Qt::PlainText);
    box.button(QMessageBox::Yes)->setText(tr("&Stop and Close"));
    if (canGoOn)
        box.addButton(QMessageBox::Ok)->setText(tr("&Keep Training"));
    box.setDefaultButton(canGoOn ? QMessageBox::Ok : QMessageBox::Cancel);
    const int answer = box.exec();
    m_keepsTraining = answer == QMessageBox::Ok;
    return answer != QMessageBox::Cancel;
}

void Closing::finish()
{
    const bool settled = !m_keepsTraining || handOn();
    m_stage = settled ? Stage::Settled : Stage::Open;
    if (settled)
        m_window->close();
    else
        m_window->setEnabled(true);
}

bool Closing::handOn()
{
    const std::shared_ptr<const RunData> run = m_session->runner()->run();
    if (!run || run->record.state == RunState::Finished)
        return true;
    if (run->record.state != RunState::Stopped) {
        emit failed(tr("The run cannot go on in the background. %1").arg(QString::fromStdString(run->record.failure)));
        return false;
    }

    QProcess trainer;
    trainer.setProgram(QStandardPaths::findExecutable("strata-cli", {QString::fromStdString(installedFile("bin"))}));
    trainer.setArguments({"resume", QString::fromStdString(run->folder)});
    // The terminal that the window was started from may be closed too.
    trainer.setStandardInputFile(QProcess::nullDevice());
    trainer.setStandardOutputFile(QProcess::nullDevice());
    trainer.setStandardErrorFile(QProcess::nullDevice());
    if (!trainer.program().isEmpty() && trainer.startDetached())
        return true;
    emit failed(tr("The run is saved, but cannot go on in the background: strata-cli could not be started."));
    return false;
}

} // namespace strata
