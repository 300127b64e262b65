#include "desktop/MainWindow.h"

#include "common/Controls.h"
#include "compare/ComparePage.h"
#include "dataset/DataPage.h"
#include "desktop/FileCommands.h"
#include "desktop/Preferences.h"
#include "desktop/RunCommands.h"
#include "desktop/StartPage.h"
#include "editor/ModelPage.h"
#include "editor/TemplateGallery.h"
#include "monitor/RunList.h"
#include "monitor/TrainPage.h"
#include "runs/RunFolder.h"
#include "session/Document.h"
#include "session/RunListModel.h"
#include "session/RunSession.h"
#include "session/RunText.h"
#include "session/Runner.h"
#include "sweeps/SweepJson.h"

#include <QAction>
#include <QBoxLayout>
#include <QDir>
#include <QDropEvent>
#include <QFileInfo>
#include <QMimeData>
#include <QScreen>
#include <QSplitter>
#include <QStackedWidget>
#include <QStatusBar>
#include <QTimer>

namespace strata {
namespace {

constexpr auto defaultExample = ":/templates/fashion-cnn.json";
constexpr int runListWidth = 190;
constexpr QSize roomForFrame(16, 48);

QStringList localPaths(const QMimeData& dropped)
{
    QStringList paths;
    for (const QUrl& url : dropped.urls()) {
        if (url.isLocalFile())
            paths << url.toLocalFile();
    }
    return paths;
}

} // namespace

MainWindow::MainWindow(const std::filesystem::path& runsFolder, QWidget* parent)
    : QMainWindow(parent),
      m_document(new Document(this)),
      m_session(new RunSession(runsFolder, this)),
      m_files(new FileCommands(m_document, this)),
      m_runs(new RunCommands(m_document, m_session, this)),
      m_runList(new RunList(m_session)),
      m_modelPage(new ModelPage(m_document)),
      m_dataPage(new DataPage(m_document)),
      m_trainPage(new TrainPage(m_document, m_session)),
      m_comparePage(new ComparePage(m_document, m_session)),
      m_pages(new QTabWidget),
      m_stack(new QStackedWidget),
      m_notice(new Notice)
{
    layOut();
    addMenus();
    addStatusLine();
    connectPages();
    followDocument();
    setAcceptDrops(true);
    if (!restoreGeometry(preferences::geometry()))
        resize(QSize(1440, 860).boundedTo(screen()->availableSize() - roomForFrame));

    m_document->reset(loadTemplate(defaultExample));
    m_session->list()->refresh(preferences::outsideRuns());
}

MainWindow::~MainWindow()
{
    // The pages go before the document and the session, which they point to.
    delete takeCentralWidget();
}

void MainWindow::layOut()
{
    m_pages->setObjectName("pages");
    m_pages->addTab(m_modelPage, tr("Model"));
    m_pages->addTab(m_dataPage, tr("Data"));
    m_pages->addTab(m_trainPage, tr("Train"));
    m_pages->addTab(m_comparePage, tr("Compare"));
    m_stack->addWidget(m_pages);
    m_notice->setObjectName("windowNotice");
    m_notice->setDismissible(true);
    m_notice->setStyleSheet("#windowNotice { border-radius: 0; }");

    auto* content = new QWidget;
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(m_notice);
    column->addWidget(m_stack, 1);

    auto* splitter = new QSplitter;
    splitter->addWidget(m_runList);
    splitter->addWidget(content);
    splitter->setStretchFactor(1, 1);
    splitter->setCollapsible(1, false);
    splitter->setSizes({runListWidth, 1});
    setCentralWidget(splitter);
}

void MainWindow::connectPages()
{
    connect(m_files, &FileCommands::failed, this, &MainWindow::showProblem);
    connect(m_document, &Document::replaced, this, [this] {
        m_notice->clear();
        m_modelPage->setStatistics({});
        showPage(m_modelPage);
    });
    connect(m_runs, &RunCommands::started, this, [this] {
        m_notice->clear();
        m_modelPage->setStatistics({});
        showPage(m_trainPage);
    });
    connect(m_trainPage, &TrainPage::trainRequested, m_runs->trainAction(), &QAction::trigger);
    connect(m_comparePage, &ComparePage::layerChosen, this, [this](const LayerAddress& address) {
        showPage(m_modelPage);
        m_modelPage->selectLayer(address);
    });
    connect(m_runList, &RunList::chosen, this, [this] { showPage(m_trainPage); });
    connect(m_runList, &RunList::experimentRequested, m_files, &FileCommands::openExperimentOf);
    connect(m_runList, &RunList::weightsRequested, this, &MainWindow::startFromWeights);
    connect(m_session, &RunSession::failed, this, [this] { showPage(m_trainPage); });
    connect(m_session->runner(), &Runner::inspected, m_modelPage, &ModelPage::setStatistics);
    const auto rememberRuns = [this] { preferences::setOutsideRuns(m_session->list()->outsiders()); };
    connect(m_session->list(), &RunListModel::rowsInserted, this, rememberRuns);
    connect(m_session->list(), &RunListModel::modelReset, this, rememberRuns);
}

void MainWindow::addStatusLine()
{
    auto* line = new PlainLabel({}, PlainLabel::Role::Muted);
    line->setObjectName("statusLine");
    line->setContentsMargins(spacing::wide, 0, 0, 0);
    line->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    statusBar()->addWidget(line, 1);
    statusBar()->setSizeGripEnabled(false);

    const auto follow = [line, runner = m_session->runner()] {
        const std::shared_ptr<const RunData> run = runner->run();
        if (runner->state() == Runner::State::Stopping)
            line->setText(tr("Stopping, and saving the weights…"));
        else
            line->setText(run ? RunText::status(*run) : tr("Ready. Press F5 to train."));
    };
    connect(m_session->runner(), &Runner::advanced, line, follow);
    connect(m_session->runner(), &Runner::stateChanged, line, follow);
    follow();
}

void MainWindow::followDocument()
{
    connect(m_document, &Document::fileStateChanged, this, [this] {
        setWindowTitle(m_document->title().replace("[*]", "[*][*]") + "[*]");
        setWindowModified(m_document->isModified());
    });
}

void MainWindow::showPage(QWidget* page)
{
    m_stack->setCurrentWidget(m_pages);
    m_pages->setCurrentWidget(page);
}

void MainWindow::showGallery()
{
    if (!m_startPage) {
        m_startPage = new StartPage;
        m_stack->addWidget(m_startPage);
        connect(m_startPage, &StartPage::cancelled, this, [this] { showPage(m_pages->currentWidget()); });
        connect(m_startPage->gallery(), &TemplateGallery::chosen, m_files, &FileCommands::startFrom);
    }
    m_stack->setCurrentWidget(m_startPage);
    m_startPage->setFocus();
}

void MainWindow::showProblem(const QString& message)
{
    m_notice->showMessage(Notice::Kind::Error, message);
}

void MainWindow::openPaths(const QStringList& paths)
{
    QStringList experiments;
    QStringList others;
    for (const QString& path : paths) {
        const QFileInfo file(path);
        const bool isExperiment = file.isFile() && file.suffix().compare("json", Qt::CaseInsensitive) == 0 &&
                                  file.fileName() != RunFolder::recordFile;
        (isExperiment ? experiments : others) << QDir::cleanPath(file.absoluteFilePath());
    }

    // The experiment comes first, as weights and data go into it.
    if (!experiments.isEmpty() && !m_files->open(experiments.front()))
        return;
    if (experiments.size() > 1)
        m_notice->showMessage(Notice::Kind::Note,
                              tr("A window holds one experiment, so only %1 was opened.").arg(experiments.front()));
    QStringList dataPaths;
    for (const QString& other : others) {
        const QFileInfo file(other);
        const std::filesystem::path path = other.toStdString();
        if (!file.exists())
            showProblem(tr("%1 does not exist.").arg(other));
        else if (isRunFolder(path))
            openRun(path);
        else if (file.fileName() == RunFolder::recordFile)
            openRun(path.parent_path());
        else if (QFileInfo::exists(other + '/' + sweepFile))
            openSweep(path);
        else if (file.suffix() == "safetensors")
            startFromWeights(path);
        else
            dataPaths << other;
    }
    if (!dataPaths.isEmpty())
        openData(dataPaths);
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

void MainWindow::openData(const QStringList& paths)
{
    showPage(m_dataPage);
    m_dataPage->useData(paths);
}

void MainWindow::startFromWeights(const std::filesystem::path& source)
{
    m_runs->startFromWeights(source);
    showPage(m_modelPage);
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    event->ignore();
    if (!m_closing && !(m_runs->mayStop() && m_files->mayDiscard()))
        return;

    Runner* runner = m_session->runner();
    if (runner->state() == Runner::State::Idle) {
        preferences::setGeometry(saveGeometry());
        event->accept();
    } else if (!std::exchange(m_closing, true)) {
        // Saving can take a while. The window goes on drawing meanwhile, but takes no edit that would be lost.
        setEnabled(false);
        runner->stop();
        connect(runner, &Runner::stateChanged, this, &MainWindow::close);
    }
}

void MainWindow::changeEvent(QEvent* event)
{
    // Another program may have added or removed runs meanwhile.
    if (event->type() == QEvent::ActivationChange && isActiveWindow())
        m_session->list()->refresh();
    QMainWindow::changeEvent(event);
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
