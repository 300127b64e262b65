#include "report/ReportCommand.h"

#include "common/Icons.h"
#include "report/Report.h"
#include "session/ProgressRow.h"
#include "session/ProgressTask.h"
#include "session/RunSession.h"

#include <QAction>
#include <QFileDialog>
#include <QMainWindow>
#include <QSettings>
#include <QStatusBar>

namespace strata {
namespace {

constexpr auto folderKey = "reports/folder";

} // namespace

ReportCommand::ReportCommand(RunSession* session, QMainWindow* window)
    : QObject(window),
      m_session(session),
      m_window(window),
      m_action(new QAction(icon("note"), tr("&Report as PDF…"), this)),
      m_task(new ProgressTask(this))
{
    auto* progress = new ProgressRow;
    progress->follow(m_task);
    window->statusBar()->addPermanentWidget(progress);

    const auto enable = [this] { m_action->setEnabled(m_session->shown() && !m_task->isRunning()); };
    connect(session, &RunSession::shownChanged, this, enable);
    connect(m_task, &ProgressTask::runningChanged, this, enable);
    enable();
    connect(m_action, &QAction::triggered, this, &ReportCommand::ask);
    connect(m_task, &ProgressTask::failed, this,
            [this](const QString& reason) { emit failed(tr("The report was not written. %1").arg(reason)); });
}

void ReportCommand::ask()
{
    const std::filesystem::path run = m_session->shown()->folder;
    auto* dialog = new QFileDialog(m_window, tr("Export a Report"),
                                   QSettings().value(folderKey, QDir::homePath()).toString(), tr("PDF (*.pdf)"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix("pdf");
    dialog->selectFile(QString::fromStdString(run.filename().string()) + ".pdf");
    connect(dialog, &QFileDialog::fileSelected, this, [this, run](const QString& file) {
        QSettings().setValue(folderKey, QFileInfo(file).absolutePath());
        write(run, file);
    });
    dialog->open();
}

void ReportCommand::write(const std::filesystem::path& run, const QString& file)
{
    const auto layOut = [this, file](const std::shared_ptr<const ReportFacts>& facts) {
        m_task->start([this, file, drawn = Report(facts)](const Progress& progress) {
            report(progress, "Writing the report", 0);
            drawn.write(file.toStdString());
            return [this, file] { emit written(file); };
        });
    };
    m_task->start([run, layOut](const Progress& progress) {
        return
            [layOut, facts = std::make_shared<const ReportFacts>(gatherReportFacts(run, progress))] { layOut(facts); };
    });
}

} // namespace strata
