#include "desktop/MainWindow.h"

#include "compare/ComparePage.h"
#include "data/sources/SourceFormats.h"
#include "dataset/DataPage.h"
#include "desktop/ExchangeCommands.h"
#include "desktop/FileCommands.h"
#include "desktop/Preferences.h"
#include "desktop/RunCommands.h"
#include "desktop/StartPage.h"
#include "desktop/UnsavedEdits.h"
#include "editor/ModelPage.h"
#include "exchange/tensorboard/Folders.h"
#include "inspect/InspectPage.h"
#include "monitor/TrainPage.h"
#include "predict/PredictPage.h"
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
        return paths.isEmpty() ? reopen() : void();
    if (paths.isEmpty())
        restoreEdits();
    else
        offer(tr("Strata did not close in good order, and has kept unsaved edits."), tr("Bring Them Back"),
              [this] { restoreEdits(); });
}

void MainWindow::reopen()
{
    const preferences::Place place = preferences::lastPlace();
    const std::filesystem::path run = place.run.toStdString();
    const bool hasRun = !run.empty() && isRunFolder(run);
    if (!(QFileInfo::exists(place.experiment) ? m_files->open(place.experiment)
                                              : hasRun && m_files->openExperimentOf(run)))
        return;
    if (hasRun)
        m_session->show(run);
    m_pages->setCurrentIndex(place.page);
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
    if (!documents.isEmpty() && endsIn(QFileInfo(documents.front()), "onnx"))
        openOnnx(documents.front(), others.isEmpty(), openTheRest);
    else if (documents.isEmpty() || m_files->open(documents.front()))
        openTheRest();
}

void MainWindow::openOnnx(const QString& file, bool isAlone, const std::function<void()>& then)
{
    m_exchange->importModel(file, [=, this](const QString& notes, bool isExport) {
        const QString tuning = tr("To fine-tune it, choose your data and press Suggest. %1").arg(notes).trimmed();
        const bool predicts = isExport && isAlone;
        if (predicts) {
            m_predictPage->useExport(file);
            showPage(m_predictPage);
        }
        offer((predicts ? tr("The model is ready to predict. %1") : tr("Imported. %1")).arg(tuning),
              isAlone ? tr("Choose Data") : QString(), [this, tuning] {
                  showPage(m_dataPage);
                  showNote(tuning);
              });
        then();
    });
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
        else if (endsIn(file, "safetensors") && m_predictPage->isVisible())
            m_predictPage->useExport(name);
        else if (endsIn(file, "safetensors"))
            startFromWeights(path);
        else
            dataPaths << name;
    }
    if (!dataPaths.isEmpty())
        useData(dataPaths);
}

void MainWindow::useData(const QStringList& paths)
{
    const bool inspects = m_inspectPage->isVisible() && m_session->shown();
    const bool holdsMany = std::ranges::any_of(paths, [](const QString& path) {
        return QFileInfo(path).isDir() || strata::data::hasSourceEnding("table", path.toStdString());
    });
    if (inspects && !holdsMany) {
        m_inspectPage->predict(paths);
    } else if (inspects || m_predictPage->isVisible()) {
        showPage(m_predictPage);
        m_predictPage->predict(paths);
    } else if (m_stack->currentWidget() != m_startPage || m_files->startFrom(emptyExperiment())) {
        showPage(m_dataPage);
        m_dataPage->useData(paths);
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
