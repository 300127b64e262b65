#include "inspect/InspectPage.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "common/Tabs.h"
#include "inspect/ConfusionTab.h"
#include "inspect/FoldsTab.h"
#include "inspect/InspectHeader.h"
#include "inspect/LabelsTab.h"
#include "inspect/MapCard.h"
#include "inspect/MapPictures.h"
#include "inspect/SampleTab.h"
#include "inspect/ScoresTab.h"
#include "inspect/ViewerSources.h"
#include "samples/FileFilters.h"
#include "session/FieldNames.h"
#include "session/ProgressRow.h"
#include "session/RunListModel.h"
#include "session/RunSession.h"
#include "session/SourceWatcher.h"
#include "viewer/SampleActions.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QPushButton>
#include <QShowEvent>
#include <QStackedWidget>
#include <QTabWidget>
#include <QToolButton>

namespace strata {
namespace {

enum Tab { ConfusionIndex, ScoresIndex, SampleIndex, ViewerIndex, FiltersIndex, LabelsIndex, FoldsIndex };

constexpr int mostFileSamples = 200;

QString linesOf(const std::vector<std::string>& texts)
{
    QStringList lines;
    for (const std::string& text : texts)
        lines << QString::fromStdString(text);
    return lines.join('\n');
}

} // namespace

InspectPage::InspectPage(Document* document, RunSession* session, QWidget* parent)
    : QWidget(parent),
      m_session(session),
      m_scorer(new CheckpointScorer(this)),
      m_stack(new QStackedWidget),
      m_empty(new EmptyState("search", {}, {})),
      m_train(m_empty->addButton(tr("Train"))),
      m_header(new InspectHeader(m_scorer)),
      m_notice(new Notice),
      m_tabs(new QTabWidget),
      m_folds(new FoldsTab),
      m_confusion(new ConfusionTab(document)),
      m_scores(new ScoresTab),
      m_labels(new LabelsTab(document)),
      m_sample(new SampleTab),
      m_viewer(new SampleViewer(document)),
      m_filters(new MapCard("filters", tr("First-layer filters"), nullptr)),
      m_reading(new ProgressTask(this)),
      m_drawing(new BackgroundTask(this)),
      m_watcher(new SourceWatcher(this))
{
    layOut();
    connect(m_train, &QPushButton::clicked, this, &InspectPage::trainRequested);
    connect(session, &RunSession::shownChanged, this, [this] { followRun(false); });
    // A run's record is written with each checkpoint.
    connect(session->list(), &RunListModel::dataChanged, this,
            [this] { followRun(m_session->shown() && m_session->shown()->record.state != RunState::Running); });
    connect(m_scorer, &CheckpointScorer::changed, this, &InspectPage::followScorer);
    connect(m_scorer->task(), &ProgressTask::runningChanged, this, &InspectPage::showPlaceholders);
    connect(m_confusion, &ConfusionTab::sampleChosen, this, [this](const std::vector<std::uint32_t>& rows, int index) {
        showSamples(rows, index);
        m_tabs->setCurrentIndex(labelsPixels() ? ViewerIndex : SampleIndex);
    });
    connect(m_confusion, &ConfusionTab::originalRequested, this, &InspectPage::showOriginals);
    connect(m_labels, &LabelsTab::originalRequested, this, &InspectPage::showOriginals);
    connect(m_watcher, &SourceWatcher::changed, this, [this] {
        // The rows on show may be other samples by now.
        if (!m_showsFiles) {
            m_sample->setSamples({}, 0);
            m_viewer->setSamples({}, 0);
        }
        m_scorer->reopenData();
    });
    connect(m_scores, &ScoresTab::rowActivated, this, [this](int row) {
        m_confusion->showRow(row);
        m_tabs->setCurrentIndex(ConfusionIndex);
    });
    connect(m_reading, &ProgressTask::failed, this,
            [this](const QString& message) { m_notice->showMessage(Notice::Kind::Error, message); });
    showPlaceholders();
}

void InspectPage::layOut()
{
    m_empty->setObjectName("noRun");
    m_notice->setDismissible(true);
    m_tabs->setObjectName("inspectTabs");
    addTab(m_confusion, tr("Mistakes"));
    addTab(m_scores, m_scores->title());
    addTab(m_sample, tr("Sample"));
    addTab(m_viewer, tr("Viewer"));
    addTab(m_filters, tr("Filters"));
    addTab(m_labels, tr("Labels"));
    addTab(m_folds, tr("Folds"));
    offerTab(*m_tabs, FoldsIndex, false, ConfusionIndex);

    auto* predict = new QToolButton;
    predict->setText(tr("Predict a File…"));
    predict->setIcon(icon("open"));
    predict->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    predict->setToolTip(tr("See what the model makes of your own files. You can also drop them on this page."));
    connect(predict, &QToolButton::clicked, this, &InspectPage::chooseFiles);
    m_tabs->setCornerWidget(predict);
    auto* progress = new ProgressRow;
    progress->follow(m_reading);

    auto* content = new QWidget;
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(spacing::wide, spacing::normal, spacing::wide, spacing::normal);
    column->setSpacing(spacing::tight);
    column->addWidget(m_header);
    column->addWidget(m_tabs, 1);
    column->addWidget(m_notice);
    column->addWidget(progress);
    m_stack->addWidget(m_empty);
    m_stack->addWidget(content);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_stack);
}

void InspectPage::addTab(QWidget* content, const QString& title)
{
    auto* placeholder = new EmptyState("search", {}, {});
    QPushButton* retry = placeholder->addButton(tr("Try Again"));
    retry->setObjectName("retry");
    connect(retry, &QPushButton::clicked, m_scorer, &CheckpointScorer::retry);
    QPushButton* predict = placeholder->addButton(tr("Predict a File…"));
    predict->setObjectName("predict");
    connect(predict, &QPushButton::clicked, this, &InspectPage::chooseFiles);

    auto* stack = new QStackedWidget;
    stack->setContentsMargins(0, spacing::normal, 0, 0);
    stack->addWidget(placeholder);
    stack->addWidget(content);
    m_tabs->addTab(stack, title);
}

void InspectPage::showEvent(QShowEvent* event)
{
    if (!event->spontaneous())
        followRun(true);
}

void InspectPage::followRun(bool movesOn)
{
    const std::filesystem::path run = m_session->shown() ? m_session->shown()->folder : std::filesystem::path();
    if (run != m_scorer->run()) {
        m_reading->cancel();
        m_files.clear();
        m_showsFiles = false;
        m_sample->setSamples({}, 0);
        m_viewer->setSamples({}, 0);
        m_scorer->open(isVisible() ? run : std::filesystem::path());
    } else if (isVisible()) {
        m_scorer->refresh(movesOn);
    }
    const QModelIndex listed = m_session->list()->find(run);
    m_header->setRunName(listed.isValid() ? listed.data().toString() : QString::fromStdString(run.filename().string()));
}

void InspectPage::followScorer()
{
    if (std::exchange(m_model, m_scorer->model()) != m_scorer->model())
        showModel();
    if (std::exchange(m_scored, m_scorer->scored()) != m_scorer->scored())
        showScored();
    showPlaceholders();
}

void InspectPage::showModel()
{
    m_sample->setModel(m_model);
    m_filters->setTiles({}, {});
    m_drawing->cancel();
    if (!m_model)
        return;
    m_confusion->sampleActions()->setOwner(m_model->experiment);
    m_watcher->watch(m_model->experiment);
    offerTab(*m_tabs, ViewerIndex, m_model->plan.input.size() > 2 || m_viewer->hasUnsavedStrokes(), ConfusionIndex);
    readFiles();
    m_drawing->run(
        [model = m_model](const auto&) {
            const Filters first = firstFilters(*model);
            return std::pair(QString::fromStdString(first.layer), filterTiles(first.filters));
        },
        [this](std::pair<QString, std::vector<Tile>> drawn) {
            auto& [layer, tiles] = drawn;
            const QString note = tiles.empty()
                                     ? tr("This model's first weights do not lie along the axes of its input.")
                                     : tr("%1, each %2 and scaled by its own largest weight. Middle grey is 0.")
                                           .arg(layer, QString::fromStdString(formatShape(tiles.front().shape)));
            m_filters->setTiles(std::move(tiles), note);
        });
}

void InspectPage::showScored()
{
    m_confusion->setScored(m_scored);
    m_scores->setScored(m_scored);
    m_tabs->setTabText(ScoresIndex, m_scores->title());
    m_labels->setSubject(m_model, m_scored ? m_scorer->dataset() : std::nullopt);
    if (!m_showsFiles)
        m_notice->clear();
    if (!m_scored)
        return;
    offerTab(*m_tabs, LabelsIndex, canReviewLabels(*m_model, m_scored->dataset), ConfusionIndex);
    const bool hadFolds = m_tabs->isTabVisible(FoldsIndex);
    offerTab(*m_tabs, FoldsIndex, m_scored->folds != nullptr, ConfusionIndex);
    if (m_scored->folds) {
        m_folds->setResults(*m_scored->folds);
        if (!hadFolds)
            m_tabs->setCurrentIndex(FoldsIndex);
    }
    const ErrorAnalysis& analysis = m_scored->analysis;
    if (!analysis.warnings.empty() && m_notice->text().isEmpty())
        m_notice->showMessage(Notice::Kind::Warning, linesOf(analysis.warnings));
    if (m_sample->hasSamples() && (m_showsFiles || hadFolds == (m_scored->folds != nullptr))) {
        if (!m_showsFiles)
            m_viewer->setSamples(viewerSourceOf(m_model, m_scored, m_rows), m_viewer->index());
        return;
    }
    if (labelsPixels() && m_tabs->currentIndex() == ConfusionIndex)
        m_tabs->setCurrentIndex(ViewerIndex);
    std::vector<std::uint32_t> rows(analysis.scoredSamples.size());
    std::ranges::transform(analysis.scoredSamples, rows.begin(), &ScoredSample::row);
    showSamples(rows, 0);
}

void InspectPage::showPlaceholders()
{
    const QString problem = withFieldNames(m_scorer->problem());
    const bool hasRun = !m_scorer->run().empty();
    m_stack->setCurrentIndex(m_scorer->step() ? 1 : 0);
    m_train->setVisible(!hasRun);
    if (!hasRun)
        m_empty->setText(tr("No run to inspect"),
                         tr("Train a model, or choose a run in the list, to see what it gets right and wrong."));
    else if (m_scorer->checkpoints() || !problem.isEmpty())
        m_empty->setText(tr("No checkpoint yet"),
                         problem.isEmpty() ? tr("The run can be inspected as soon as it has saved one.") : problem);
    else
        m_empty->setText(tr("Opening the run…"), {});

    const bool isWorking = m_scorer->task()->isRunning();
    const std::array isReady{m_scored != nullptr,    m_scored != nullptr, m_model && m_sample->hasSamples(),
                             m_viewer->hasSamples(), m_model != nullptr,  m_scored != nullptr,
                             m_scored != nullptr};
    for (int tab = 0; tab < m_tabs->count(); ++tab) {
        auto* stack = static_cast<QStackedWidget*>(m_tabs->widget(tab));
        auto* placeholder = static_cast<EmptyState*>(stack->widget(0));
        stack->setCurrentIndex(isReady[tab] ? 1 : 0);
        placeholder->findChild<QWidget*>("retry")->setVisible(!isWorking);
        placeholder->findChild<QWidget*>("predict")->setVisible(m_model != nullptr);
        if (isWorking)
            placeholder->setText(tr("Scoring…"), tr("Meanwhile, you can drop a file here to see its prediction."));
        else if (problem.isEmpty())
            placeholder->setText(tr("Scoring was cancelled"), tr("A smaller split is quicker to score."));
        else
            placeholder->setText(
                m_model ? tr("The run's data cannot be scored") : tr("The checkpoint cannot be loaded"), problem);
    }
}

void InspectPage::showSamples(const std::vector<std::uint32_t>& rows, int index)
{
    m_showsFiles = false;
    SampleSource source{static_cast<int>(rows.size()), [scored = m_scored, rows](int at) {
                            return readExample(scored->datasetOf(rows[at]), rows[at]);
                        }};
    if (m_scored->folds)
        source.modelOf = [scored = m_scored, rows](int at) { return scored->folds->foldOf(rows[at]).model; };
    m_sample->setSamples(std::move(source), index);
    m_rows = rows;
    m_viewer->setSamples(viewerSourceOf(m_model, m_scored, rows), index);
}

void InspectPage::showOriginals(const std::vector<std::uint32_t>& rows, int index)
{
    showSamples(rows, index);
    m_tabs->setCurrentIndex(m_tabs->isTabVisible(ViewerIndex) ? ViewerIndex : SampleIndex);
}

bool InspectPage::labelsPixels() const
{
    return m_model && !m_model->experiment.data.maskValues.empty();
}

void InspectPage::chooseFiles()
{
    auto* dialog = new QFileDialog(this, tr("Predict a File"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFiles);
    dialog->setNameFilters(predictionFileFilters());
    connect(dialog, &QFileDialog::filesSelected, this, &InspectPage::predict);
    dialog->open();
}

void InspectPage::predict(const QStringList& paths)
{
    m_files.clear();
    for (const QString& path : paths)
        m_files.emplace_back(path.toStdString());
    readFiles();
}

void InspectPage::readFiles()
{
    if (!m_model || m_files.empty())
        return;
    m_reading->start([this, model = m_model, files = std::exchange(m_files, {})](const Progress& progress) {
        const auto read = std::make_shared<const FileExamples>(readExamples(*model, files, mostFileSamples, progress));
        return [this, read, source = viewerSourceOf(model, files)] {
            m_notice->clear();
            if (!read->problems.empty())
                m_notice->showMessage(Notice::Kind::Error, linesOf(read->problems));
            else if (read->hasMore)
                m_notice->showMessage(
                    Notice::Kind::Note,
                    tr("These are the first %1 samples. The Predict page takes any number.").arg(mostFileSamples));
            else if (read->examples.empty())
                m_notice->showMessage(Notice::Kind::Error, tr("There are no samples in that."));
            if (read->examples.empty())
                return;
            m_showsFiles = true;
            m_sample->setSamples(
                {static_cast<int>(read->examples.size()), [read](int at) { return read->examples[at]; }}, 0);
            m_viewer->setSamples(source, 0);
            m_tabs->setCurrentIndex(labelsPixels() ? ViewerIndex : SampleIndex);
            showPlaceholders();
        };
    });
}

} // namespace strata
