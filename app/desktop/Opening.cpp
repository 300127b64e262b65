#include "desktop/MainWindow.h"

#include "compare/ComparePage.h"
#include "dataset/DataPage.h"
#include "desktop/ExchangeCommands.h"
#include "desktop/FileCommands.h"
#include "desktop/RunCommands.h"
#include "desktop/StartPage.h"
#include "desktop/UnsavedEdits.h"
#include "editor/ModelPage.h"
#include "exchange/tensorboard/Folders.h"
#include "inspect/InspectPage.h"
#include "monitor/TrainPage.h"
#include "runs/store/RunFolder.h"
#include "session/Document.h"
#include "session/RunListModel.h"
#include "session/RunSession.h"
#include "sweeps/SweepJson.h"

#include <QDir>
#include <QDropEvent>
#include <QFileInfo>
#include <QMimeData>
#include <QTimer>

#include <algorithm>

namespace strata {
namespace {

QStringList localPaths(const QMimeData& dropped)
{
    QStringList paths;
    for (const QUrl& url : dropped.urls()) {
        if (url.isLocalFile())
            paths << url.toLocalFile();
    }
    return paths;
}

bool endsIn(const QFileInfo& file, const char* suffix)
{
    return file.isFile() && file.suffix().compare(suffix, Qt::CaseInsensitive) == 0;
}

bool becomesDocument(const QFileInfo& file)
{
    return endsIn(file, "onnx") || (endsIn(file, "json") && file.fileName() != RunFolder::recordFile);
}

} // namespace

void MainWindow::begin(const QStringList& paths)
{
    if (std::ranges::none_of(paths, [](const QString& path) { return becomesDocument(QFileInfo(path)); }))
        showStartPage();
    openPaths(paths);
    if (!m_unsaved->claimLostEdits())
        return;
    if (paths.isEmpty())
        restoreEdits();
    else
        offer(tr("Strata did not close in good order, and has kept unsaved edits."), tr("Restore Them"),
              [this] { restoreEdits(); });
}

void MainWindow::restoreEdits()
{
    if (m_files->mayDiscard() && m_unsaved->restore())
        showNote(
            tr("Strata did not close in good order. Your unsaved edits to “%1” are back.").arg(m_document->title()));
}

void MainWindow::openPaths(const QStringList& paths)
{
    QStringList documents;
    QStringList others;
    for (const QString& path : paths) {
        const QFileInfo file(path);
        (becomesDocument(file) ? documents : others) << QDir::cleanPath(file.absoluteFilePath());
    }
    // The experiment comes first, as weights and data go into it.
    const auto openTheRest = [this, documents, others] {
        if (documents.size() > 1)
            showNote(tr("A window holds one experiment, so only %1 was opened.").arg(documents.front()));
        openBesideDocument(others);
    };
    if (!documents.isEmpty() && endsIn(QFileInfo(documents.front()), "onnx")) {
        m_exchange->importModel(
            documents.front(), [this, openTheRest, isAlone = others.isEmpty()](const QString& notes) {
                const QString text =
                    tr("Imported. To fine-tune it, choose your data and press Suggest. %1").arg(notes).trimmed();
                offer(text, isAlone ? tr("Choose Data") : QString(), [this, text] {
                    showPage(m_dataPage);
                    showNote(text);
                });
                openTheRest();
            });
    } else if (documents.isEmpty() || m_files->open(documents.front())) {
        openTheRest();
    }
}

void MainWindow::openBesideDocument(const QStringList& paths)
{
    QStringList dataPaths;
    for (const QString& name : paths) {
        const QFileInfo file(name);
        const std::filesystem::path path = name.toStdString();
        if (!file.exists())
            showProblem(tr("%1 does not exist.").arg(name));
        else if (isRunFolder(path))
            openRun(path);
        else if (file.fileName() == RunFolder::recordFile)
            openRun(path.parent_path());
        else if (QFileInfo::exists(name + '/' + sweepFile))
            openSweep(path);
        else if (tensorboard::looksLikeLog(path))
            m_comparePage->openLog(path);
        else if (endsIn(file, "safetensors"))
            startFromWeights(path);
        else
            dataPaths << name;
    }
    if (dataPaths.isEmpty())
        return;
    if (m_inspectPage->isVisible() && m_session->shown()) {
        m_inspectPage->predict(dataPaths);
    } else if (m_stack->currentWidget() != m_startPage || m_files->startFrom(emptyExperiment())) {
        showPage(m_dataPage);
        m_dataPage->useData(dataPaths);
    }
}

void MainWindow::openRun(const std::filesystem::path& folder)
{
    // Showing lists only the last of several runs that are opened at once.
    m_session->list()->refresh({folder});
    m_session->show(folder);
    showPage(m_trainPage);
}

void MainWindow::openSweep(const std::filesystem::path& folder)
{
    std::vector<std::filesystem::path> runs;
    for (const QFileInfo& run : QDir(folder).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot))
        runs.push_back(run.filesystemCanonicalFilePath());
    m_session->list()->refresh(runs);
    m_comparePage->showRuns(runs);
    showPage(m_comparePage);
}

void MainWindow::startFromWeights(const std::filesystem::path& source)
{
    m_runs->startFromWeights(source);
    showPage(m_modelPage);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    if (localPaths(*event->mimeData()).isEmpty())
        return;
    // Never a move, after which a file manager would delete the files.
    event->setDropAction(Qt::CopyAction);
    event->accept();
}

void MainWindow::dropEvent(QDropEvent* event)
{
    event->setDropAction(Qt::CopyAction);
    event->accept();
    // Opening may ask a question, and the program that the files came from waits until this returns.
    QTimer::singleShot(0, this, [this, paths = localPaths(*event->mimeData())] { openPaths(paths); });
}

} // namespace strata
