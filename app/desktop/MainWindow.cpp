#include "desktop/MainWindow.h"

#include "common/Controls.h"
#include "common/SteadyBox.h"
#include "compare/ComparePage.h"
#include "dataset/DataPage.h"
#include "dataset/SuggestionPanel.h"
#include "desktop/Closing.h"
#include "desktop/ExchangeCommands.h"
#include "desktop/FileCommands.h"
#include "desktop/Preferences.h"
#include "desktop/RunCommands.h"
#include "desktop/StartPage.h"
#include "desktop/StatusLine.h"
#include "desktop/UnsavedEdits.h"
#include "editor/ModelPage.h"
#include "editor/PretrainedGallery.h"
#include "editor/TemplateGallery.h"
#include "inspect/InspectPage.h"
#include "monitor/RunList.h"
#include "monitor/TrainPage.h"
#include "predict/PredictPage.h"
#include "report/ReportCommand.h"
#include "runner/Runner.h"
#include "session/Document.h"
#include "session/RunListModel.h"
#include "session/RunSession.h"

#include <QAction>
#include <QBoxLayout>
#include <QCloseEvent>
#include <QDesktopServices>
#include <QScreen>
#include <QSplitter>
#include <QStackedWidget>
#include <QStatusBar>
#include <QUrl>

namespace strata {
namespace {

constexpr auto defaultExample = ":/templates/fashion-cnn.json";
constexpr int runListWidth = 190;
constexpr QSize roomForFrame(16, 48);

} // namespace

MainWindow::MainWindow(const std::filesystem::path& runsFolder, QWidget* parent)
    : QMainWindow(parent),
      m_document(new Document(this)),
      m_session(new RunSession(runsFolder, this)),
      m_files(new FileCommands(m_document, this)),
      m_runs(new RunCommands(m_document, m_session, this)),
      m_exchange(new ExchangeCommands(m_files, m_session, this)),
      m_report(new ReportCommand(m_session, this)),
      m_closing(new Closing(m_files, m_session, this)),
      m_unsaved(new UnsavedEdits(m_document, this)),
      m_runList(new RunList(m_session)),
      m_modelPage(new ModelPage(m_document)),
      m_dataPage(new DataPage(m_document)),
      m_trainPage(new TrainPage(m_document, m_session)),
      m_comparePage(new ComparePage(m_document, m_session)),
      m_inspectPage(new InspectPage(m_document, m_session)),
      m_predictPage(new PredictPage(m_document, m_session)),
      m_pages(new QTabWidget),
      m_stack(new QStackedWidget),
      m_notice(new Notice)
{
    layOut();
    addMenus();
    connectNotice();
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
    delete centralWidget();
}

/// From the outside in: each time that a widget gets a new parent, Qt styles all that is in it again.
void MainWindow::layOut()
{
    auto* splitter = new QSplitter;
    setCentralWidget(splitter);
    auto* content = new QWidget;
    splitter->addWidget(m_runList);
    splitter->addWidget(content);
    splitter->setStretchFactor(1, 1);
    splitter->setCollapsible(1, false);

    m_notice->setObjectName("windowNotice");
    m_notice->setDismissible(true);
    m_notice->setStyleSheet("#windowNotice { border-radius: 0; }");
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(m_stack, 1);
    column->addWidget(m_notice);

    m_stack->addWidget(m_pages);
    m_pages->setObjectName("pages");
    m_pages->addTab(m_modelPage, tr("Model"));
    m_pages->addTab(m_dataPage, tr("Data"));
    m_pages->addTab(m_trainPage, tr("Train"));
    m_pages->addTab(m_comparePage, tr("Compare"));
    m_pages->addTab(m_inspectPage, tr("Inspect"));
    m_pages->addTab(m_predictPage, tr("Predict"));
    splitter->setSizes({runListWidth, 1});

    statusBar()->addWidget(new SteadyBox(new StatusLine(m_session)), 1);
    statusBar()->setSizeGripEnabled(false);
}

void MainWindow::connectPages()
{
    connect(m_document, &Document::replaced, this, [this] {
        m_notice->clear();
        m_modelPage->setStatistics({});
        showPage(m_modelPage);
    });
    connect(m_session, &RunSession::started, this, [this] {
        m_notice->clear();
        m_modelPage->setStatistics({});
        showPage(m_trainPage);
    });
    connect(m_trainPage, &TrainPage::trainRequested, m_runs->trainAction(), &QAction::trigger);
    SuggestionPanel* suggestion = m_dataPage->suggestion();
    suggestion->setSurroundings(m_session->list()->folder().parent_path() / "imports",
                                [this] { return m_session->placement(); });
    connect(suggestion, &SuggestionPanel::trainRequested, m_runs->trainAction(), &QAction::trigger);
    connect(suggestion, &SuggestionPanel::pendingChanged, this,
            [=, this] { m_runs->setWaiting(suggestion->isPending()); });
    connect(m_inspectPage, &InspectPage::trainRequested, m_runs->trainAction(), &QAction::trigger);
    connect(m_trainPage, &TrainPage::asked, this, [this] { showPage(m_trainPage); });
    connect(m_trainPage, &TrainPage::pageRequested, this, [this](const QString& page) {
        showPage(page == "Model" ? m_modelPage : page == "Data" ? static_cast<QWidget*>(m_dataPage) : m_trainPage);
    });
    connect(m_comparePage, &ComparePage::inspectionRequested, this, [this](const std::filesystem::path& run) {
        m_session->show(run);
        showPage(m_inspectPage);
    });
    connect(m_comparePage, &ComparePage::logOpened, this, [this] { showPage(m_comparePage); });
    connect(m_comparePage, &ComparePage::layerChosen, this, [this](const LayerAddress& address) {
        showPage(m_modelPage);
        m_modelPage->selectLayer(address);
    });
    connect(m_runList, &RunList::chosen, this, [this] {
        if (!m_inspectPage->isVisible() && !m_predictPage->isVisible())
            showPage(m_trainPage);
    });
    connect(m_runList, &RunList::experimentRequested, m_files, &FileCommands::openExperimentOf);
    connect(m_runList, &RunList::weightsRequested, this, &MainWindow::startFromWeights);
    connect(m_session, &RunSession::failed, this, [this] { showPage(m_trainPage); });
    connect(m_session->runner(), &Runner::sawStatistics, m_modelPage, &ModelPage::setStatistics);
    const auto rememberRuns = [this] { preferences::setOutsideRuns(m_session->list()->outsiders()); };
    connect(m_session->list(), &RunListModel::rowsInserted, this, rememberRuns);
    connect(m_session->list(), &RunListModel::modelReset, this, rememberRuns);
}

void MainWindow::connectNotice()
{
    connect(m_files, &FileCommands::failed, this, &MainWindow::showProblem);
    connect(m_exchange, &ExchangeCommands::failed, this, &MainWindow::showProblem);
    connect(m_exchange, &ExchangeCommands::noted, this, &MainWindow::showNote);
    connect(m_report, &ReportCommand::failed, this, &MainWindow::showProblem);
    connect(m_report, &ReportCommand::written, this, [this](const QString& file) {
        offer(tr("Wrote the report to %1.").arg(file), tr("Open It"),
              [file] { QDesktopServices::openUrl(QUrl::fromLocalFile(file)); });
    });
    connect(m_runList, &RunList::failed, this, &MainWindow::showProblem);
    connect(m_closing, &Closing::failed, this, &MainWindow::showProblem);
    connect(m_unsaved, &UnsavedEdits::failed, this, &MainWindow::showProblem);
    connect(m_notice, &Notice::actionChosen, this, [this] {
        m_notice->clear();
        std::exchange(m_offered, {})();
    });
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

void MainWindow::showStartPage()
{
    if (!m_startPage)
        makeStartPage();
    m_startPage->setOpenTitle(m_document->title());
    m_stack->setCurrentWidget(m_startPage);
    m_startPage->setFocus();
}

void MainWindow::makeStartPage()
{
    m_startPage = new StartPage;
    m_stack->addWidget(m_startPage);
    connect(m_startPage, &StartPage::cancelled, this, [this] { showPage(m_pages->currentWidget()); });
    connect(m_startPage, &StartPage::dataChosen, this, &MainWindow::openPaths);
    connect(m_startPage->templates(), &TemplateGallery::chosen, m_files, &FileCommands::startFrom);
    connect(m_startPage->pretrained(), &PretrainedGallery::chosen, this, [this](const PretrainedModel* model) {
        if (!m_files->startFrom(emptyExperiment()))
            return;
        m_dataPage->suggestion()->choosePretrained(model);
        showPage(m_dataPage);
        showNote(tr("Now drop the pictures that %1 is to learn.").arg(QString::fromStdString(model->experiment.name)));
    });
    connect(m_startPage->pretrained(), &PretrainedGallery::comparisonRequested, this, [this](const auto& models) {
        m_comparePage->showModels(models);
        showPage(m_comparePage);
    });
}

void MainWindow::showProblem(const QString& message)
{
    m_notice->showMessage(Notice::Kind::Error, message);
}

void MainWindow::showNote(const QString& message)
{
    m_notice->showMessage(Notice::Kind::Note, message);
}

void MainWindow::offer(const QString& message, const QString& action, std::function<void()> act)
{
    m_notice->showMessage(Notice::Kind::Note, message, action);
    m_offered = std::move(act);
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    event->setAccepted(m_closing->mayClose());
    if (!event->isAccepted())
        return;
    preferences::setGeometry(saveGeometry());
    preferences::setLastPlace({m_document->filePath(),
                               m_session->shown() ? QString::fromStdString(m_session->shown()->folder) : QString(),
                               m_pages->currentIndex()});
}

void MainWindow::changeEvent(QEvent* event)
{
    // Another program may have added or removed runs meanwhile.
    if (event->type() == QEvent::ActivationChange && isActiveWindow())
        m_session->list()->refresh();
    QMainWindow::changeEvent(event);
}

} // namespace strata
