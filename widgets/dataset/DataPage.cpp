#include "dataset/DataPage.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "common/Tabs.h"
#include "core/Text.h"
#include "data/formats/SampleFile.h"
#include "data/sources/SourceFormats.h"
#include "dataset/CheckPanel.h"
#include "dataset/ClassTable.h"
#include "dataset/ColumnTable.h"
#include "dataset/CorrectionList.h"
#include "dataset/DataSettings.h"
#include "dataset/SamplePanel.h"
#include "dataset/SettingsList.h"
#include "dataset/SuggestionPanel.h"
#include "samples/FileFilters.h"
#include "session/Document.h"
#include "session/FieldNames.h"
#include "session/ProgressRow.h"
#include "session/SourceWatcher.h"
#include "viewer/SampleViewer.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QPushButton>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabWidget>

namespace strata {

namespace {

constexpr int leastTabsHeight = 120;

enum Tab { ColumnsTab, SamplesTab, ViewerTab, ClassesTab, AugmentationTab, CheckTab, GetDataTab, CorrectionsTab };

constexpr int typingPauseMilliseconds = 250;

QString shapeText(const Shape& shape)
{
    return QString::fromStdString(formatShape(shape));
}

QString titleOf(const Source& source)
{
    if (source.isSynthetic())
        return DataPage::tr("Synthetic data");
    if (source.paths.empty())
        return DataPage::tr("No data yet");
    const QString name = QFileInfo(QDir::cleanPath(QString::fromStdString(source.paths.front()))).fileName();
    return source.paths.size() == 1 ? name : DataPage::tr("%1 and %2 more").arg(name).arg(source.paths.size() - 1);
}

QString factsOf(const OpenData& opened)
{
    QStringList facts;
    if (opened.dataset) {
        std::int64_t samples = 0;
        for (const Split split : allSplits)
            samples += opened.dataset->split(split).size();
        facts << QString::fromStdString(counted(samples, "sample"));
        const Data& resolved = opened.dataset->resolved();
        if (!resolved.classes.empty())
            facts << QString::fromStdString(counted(std::ssize(resolved.classes), "class", "classes"));
        if (!resolved.alphabet.empty())
            facts << DataPage::tr("%1 characters").arg(QString::fromStdString(resolved.alphabet).toUcs4().size());
    }
    if (const auto& survey = opened.survey; survey && survey->format != "synthetic") {
        const QString sizes = survey->shape.size() > 1            ? "%1"
                              : survey->shape == strata::Shape{1} ? DataPage::tr("%1 input")
                                                                  : DataPage::tr("%1 inputs");
        facts << (survey->sizesVary ? DataPage::tr("sizes around %1") : sizes).arg(shapeText(survey->shape));
        facts << DataPage::tr("read as %1").arg(QString::fromStdString(survey->format));
    }
    return facts.join(" · ");
}

/// Another picture size is a matter of taste. Other channels, outputs or losses are seldom meant.
bool differsInKind(const Plan& plan, const Training& training, const Task& task)
{
    const bool hasChannels = task.input.size() > 2;
    // Starting weights keep their channels, and a text's outputs allow for the characters of every split.
    const bool keepsChannels = !hasChannels || training.settings.has("init") || plan.input.back() == task.input.back();
    return &training.task(plan) != task.type || plan.input.size() != task.input.size() || !keepsChannels ||
           (plan.output.back() != task.output.back() && !task.type->takes(LabelKind::Texts));
}

QString describeNeeds(const Task& task)
{
    return DataPage::tr("The data suits an input of %1, %2 and the %3 loss.")
        .arg(shapeText(task.input), QString::fromStdString(counted(task.output.back(), "output")),
             QString::fromStdString(task.type->traits.loss));
}

/// As surveyed, but for the classes that only the other splits have.
Task taskOf(const OpenData& opened)
{
    Task task = opened.survey->task;
    if (opened.dataset && opened.survey->labels == LabelKind::Classes)
        task.output.back() = std::max(task.output.back(), static_cast<int>(opened.dataset->resolved().classes.size()));
    return task;
}

} // namespace

DataPage::DataPage(Document* document, DownloadCatalogue catalogue, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_settings(new DataSettings(document)),
      m_title(new PlainLabel({}, PlainLabel::Role::Title)),
      m_facts(new PlainLabel({}, PlainLabel::Role::Muted)),
      m_suggest(new QPushButton(icon("fit"), tr("Suggest"))),
      m_suggestion(new SuggestionPanel(document)),
      m_synthetic(new Notice),
      m_advice(new Notice),
      m_tabs(new QTabWidget),
      m_samplesOrHint(new QStackedWidget),
      m_samples(new SamplePanel(document, SamplePanel::Mode::Plain)),
      m_augmented(new SamplePanel(document, SamplePanel::Mode::Augmented)),
      m_viewer(new SampleViewer(document)),
      m_columns(new ColumnTable),
      m_classes(new ClassTable),
      m_check(new CheckPanel(document)),
      m_watcher(new SourceWatcher(this))
{
    auto* getData = new GetDataPanel(std::move(catalogue));
    m_tabs->setAccessibleName(tr("View of the data"));
    m_tabs->addTab(m_columns, tr("Columns"));
    m_tabs->addTab(createSamplesTab(), tr("Samples"));
    m_viewer->setContentsMargins(spacing::wide, spacing::tight, spacing::wide, spacing::normal);
    m_tabs->addTab(m_viewer, tr("Viewer"));
    m_tabs->addTab(m_classes, tr("Classes"));
    m_tabs->addTab(createAugmentationTab(), tr("Augmentation"));
    m_tabs->addTab(m_check, m_check->title());
    m_tabs->addTab(getData, tr("Get data"));
    m_tabs->addTab(new CorrectionList(document), {});
    m_tabs->setCurrentIndex(SamplesTab);

    auto* centre = new QFrame;
    centre->setProperty("role", "panel");
    auto* column = new QVBoxLayout(centre);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(createHeader());
    m_tabs->setMinimumHeight(leastTabsHeight); // On a small screen they give way, and the words below stay whole.
    column->addWidget(m_tabs, 1);
    column->addWidget(createBanners());
    m_settings->setMinimumWidth(270);
    auto* splitter = new QSplitter;
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(m_settings);
    splitter->addWidget(centre);
    splitter->setStretchFactor(1, 1);
    splitter->setSizes({310, 500});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(splitter);

    m_typingPause.setSingleShot(true);
    m_typingPause.setInterval(typingPauseMilliseconds);
    connect(&m_typingPause, &QTimer::timeout, this, &DataPage::open);
    connect(&m_opening, &ProgressTask::failed, this, [this](const QString& message) { showData({.error = message}); });
    connect(m_suggest, &QPushButton::clicked, m_suggestion, &SuggestionPanel::propose);
    connect(m_suggestion, &SuggestionPanel::pendingChanged, this, &DataPage::showAdvice);
    connect(m_suggestion, &SuggestionPanel::applied, this, [this] {
        m_checkWhenOpen = true;
        open();
    });
    connect(m_samples, &SamplePanel::sampleChosen, this, [this](std::uint32_t row) {
        if (!m_tabs->isTabVisible(ViewerTab))
            return;
        view(row);
        m_tabs->setCurrentIndex(ViewerTab);
    });
    connect(m_watcher, &SourceWatcher::changed, this, [this] {
        m_surveyed = {};
        m_isOnlyCorrected = false;
        m_check->forget();
        open();
    });
    connect(m_columns, &ColumnTable::roleChosen, this, &DataPage::applyRoles);
    connect(m_advice, &Notice::actionChosen, this, &DataPage::open);
    connect(m_check, &CheckPanel::titleChanged, this, [this] { m_tabs->setTabText(CheckTab, m_check->title()); });
    connect(getData, &GetDataPanel::chosen, this, [this](const QString& folder) { useData({folder}); });
    connect(document, &Document::changed, this, &DataPage::followDocument);
    connect(document, &Document::replaced, this, [this] {
        m_checkWhenOpen = false;
        m_request.reset();
    });
    followDocument();
}

void DataPage::useData(const QStringList& paths)
{
    std::vector<std::filesystem::path> absolute;
    for (const QString& path : paths)
        absolute.emplace_back(QDir::cleanPath(QFileInfo(path).absoluteFilePath()).toStdString());
    if (absolute.empty())
        return;
    m_document->edit(tr("Choose Data"), withKnownClasses(withTrainingData(m_document->experiment(), absolute)));
    m_tabs->setCurrentIndex(SamplesTab);
    // Even the same path may hold something else by now.
    m_surveyed = {};
    // A check would slow the machine while the suggestion measures it, so it follows that.
    m_checkWhenOpen = !m_document->experiment().model.layers.empty();
    open();
    if (!m_checkWhenOpen)
        m_suggestion->propose();
}

void DataPage::showEvent(QShowEvent*)
{
    if (!m_isCurrent && !m_opening.isRunning())
        open();
}

QWidget* DataPage::createHeader()
{
    m_title->setMinimumWidth(1);
    m_facts->setMinimumWidth(1);
    m_facts->setObjectName("facts");
    m_suggest->setObjectName("suggest");
    m_suggest->setToolTip(tr("Proposes the model, or only its ends, and the training that suit this data."));
    m_synthetic->setObjectName("synthetic");
    m_advice->setObjectName("advice");
    auto* progress = new ProgressRow;
    progress->follow(&m_opening);
    connect(progress, &ProgressRow::cancelled, this,
            [this] { showData({.error = tr("Reading the data was cancelled.")}); });
    // One takes the other's place, so that the page does not jump at each edit.
    connect(&m_opening, &ProgressTask::runningChanged, m_suggest, &QWidget::setHidden);

    auto* words = new QVBoxLayout;
    words->setSpacing(0);
    words->addWidget(m_title);
    words->addWidget(m_facts);
    auto* top = new QHBoxLayout;
    top->addLayout(words, 1);
    top->addWidget(progress);
    top->addWidget(m_suggest);
    auto* header = new QWidget;
    auto* layout = new QVBoxLayout(header);
    layout->setContentsMargins(spacing::wide + 2, spacing::normal, spacing::wide, spacing::tight);
    layout->setSpacing(spacing::tight);
    layout->addLayout(top);
    return header;
}

/// They go under the tabs, which would otherwise move away from a click.
QWidget* DataPage::createBanners()
{
    auto* banners = new QWidget;
    auto* layout = new QVBoxLayout(banners);
    layout->setContentsMargins(spacing::wide, spacing::tight, spacing::wide, spacing::tight);
    layout->setSpacing(spacing::tight);
    layout->addWidget(m_suggestion);
    layout->addWidget(m_synthetic);
    layout->addWidget(m_advice);
    return banners;
}

QWidget* DataPage::createSamplesTab()
{
    auto* hint = new EmptyState("data", tr("Drop a folder or a file here"),
                                tr("Strata reads %1. A file that is one sample may be %2.")
                                    .arg(QString::fromStdString(strata::data::sourceFormatTitles()),
                                         QString::fromStdString(strata::data::sampleFormatTitles())));
    connect(hint->addButton(tr("Choose a folder…")), &QPushButton::clicked, this, [this] {
        if (const QString folder = QFileDialog::getExistingDirectory(this, tr("Training Data")); !folder.isEmpty())
            useData({folder});
    });
    connect(hint->addButton(tr("Choose files…")), &QPushButton::clicked, this, [this] {
        useData(QFileDialog::getOpenFileNames(this, tr("Training Data"), {}, sourceFileFilters().join(";;")));
    });
    connect(hint->addButton(tr("Get data")), &QPushButton::clicked, this,
            [this] { m_tabs->setCurrentIndex(GetDataTab); });
    m_samplesOrHint->addWidget(m_samples);
    m_samplesOrHint->addWidget(hint);
    return m_samplesOrHint;
}

QWidget* DataPage::createAugmentationTab()
{
    std::vector<const Schema*> catalogue;
    for (const Schema& schema : augmentationCatalogue())
        catalogue.push_back(&schema);
    m_augmentations = new SettingsList("augment", catalogue, tr("Add a step"));
    connect(m_augmentations, &SettingsList::edited, this,
            [this](const std::vector<Settings>& items, const QString& field) {
                Experiment experiment = m_document->experiment();
                experiment.data.augment = items;
                m_document->edit(tr("Change the Augmentation"), std::move(experiment), field);
            });

    auto* steps = new QFrame;
    steps->setProperty("role", "panel");
    auto* column = new QVBoxLayout(steps);
    column->setContentsMargins(spacing::wide, spacing::normal, 0, spacing::wide);
    column->addWidget(m_augmentations);
    column->addStretch();
    auto* scroll = new QScrollArea;
    scroll->setWidget(steps);
    scroll->setWidgetResizable(true);
    scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroll->setFocusPolicy(Qt::NoFocus);
    scroll->setFixedWidth(256);

    auto* tab = new QWidget;
    auto* layout = new QHBoxLayout(tab);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(scroll);
    layout->addWidget(m_augmented, 1);
    return tab;
}

void DataPage::followDocument()
{
    const Experiment& experiment = m_document->experiment();
    const std::vector<DataProblem> problems = dataProblems(experiment.data);
    m_title->setText(titleOf(experiment.data.train));
    m_tabs->setTabText(CorrectionsTab, tr("Corrections: %1").arg(experiment.data.corrections.size()));
    offerTab(*m_tabs, CorrectionsTab, !experiment.data.corrections.empty(), SamplesTab);
    m_augmentations->setItems(experiment.data.augment, problems);
    if (problemsUnder(problems, "augment").empty())
        m_augmented->setAugmentations(experiment.data.augment);
    m_synthetic->clear();
    if (experiment.data.train.isSynthetic())
        m_synthetic->showMessage(Notice::Kind::Warning,
                                 tr("These samples are generated, to try the network out. Results on "
                                    "them say nothing about real data: drop your own here."));

    DataRequest request(experiment, m_document->plan());
    if (request != m_request) {
        // What other files gave must not stand under this one's name.
        if (!m_request || m_request->data.train.paths != request.data.train.paths)
            forgetData();
        if (m_request)
            m_request->data.corrections = request.data.corrections;
        m_isOnlyCorrected = request == m_request && (m_isCurrent || m_isOnlyCorrected);
        m_request = std::move(request);
        m_isCurrent = false;
        m_opening.cancel();
        m_typingPause.start();
    }
    showAdvice();
}

void DataPage::open()
{
    m_typingPause.stop();
    if (!isVisible())
        return;
    Experiment experiment = m_document->experiment();
    if (!experiment.data.train.isGiven()) {
        showData({});
        return;
    }
    // They have their own preview, and one that is half typed must not hide the samples.
    experiment.data.augment.clear();
    const auto survey = m_opened.dataset && m_surveyed == experiment.data.train ? m_opened.survey : std::nullopt;
    m_watcher->watch(experiment);
    m_opening.start([this, experiment, survey](const Progress& progress) {
        return [this, source = experiment.data.train, opened = openData(experiment, survey, progress)] {
            m_surveyed = source;
            showData(opened);
            if (std::exchange(m_checkWhenOpen, false) && opened.dataset)
                m_check->start();
        };
    });
}

void DataPage::showData(OpenData opened)
{
    m_opened = std::move(opened);
    m_isCurrent = true;
    m_facts->setText(factsOf(m_opened));
    m_settings->setOpened(m_opened);
    m_samples->setDataset(m_opened.dataset, std::exchange(m_isOnlyCorrected, false));
    m_augmented->setDataset(m_opened.dataset);
    m_classes->setCounts(m_opened);
    view({});
    // Roles that cannot be read stay on show, to be put right.
    if (m_opened.survey)
        showColumns(m_opened.survey->table);
    showAdvice();
}

void DataPage::view(std::optional<std::uint32_t> row)
{
    const bool hasPictures = m_opened.dataset && m_opened.dataset->task().input.size() > 2;
    ViewerSource source;
    int index = m_viewer->index();
    if (hasPictures) {
        std::vector<std::uint32_t> rows = m_samples->rows();
        if (row && std::ranges::count(rows, *row) == 0) // It has been excluded, or has moved to another split.
            rows.push_back(*row);
        index = row ? static_cast<int>(std::ranges::find(rows, *row) - rows.begin()) : index;
        source = {static_cast<int>(rows.size()),
                  [dataset = *m_opened.dataset, rows](int at, const Progress&) {
                      return viewedSample(dataset, rows[at], QString::fromStdString(dataset.labelOf(rows[at])));
                  },
                  m_document->experiment()};
    }
    m_viewer->setSamples(std::move(source), index);
    offerTab(*m_tabs, ViewerTab, m_viewer->hasSamples(), SamplesTab);
}

void DataPage::forgetData()
{
    showData({});
    showColumns({});
}

void DataPage::showColumns(const std::vector<TableColumn>& columns)
{
    const bool isNew = m_columns->columns().empty() && !columns.empty();
    m_columns->setColumns(columns);
    offerTab(*m_tabs, ColumnsTab, !columns.empty(), SamplesTab);
    if (isNew && m_tabs->currentIndex() == SamplesTab)
        m_tabs->setCurrentIndex(ColumnsTab);
}

void DataPage::applyRoles()
{
    const bool wasSuggesting = !m_suggestion->isHidden();
    Experiment experiment = m_document->experiment();
    experiment.data = withRoles(experiment.data, m_columns->columns());
    m_document->edit(tr("Change a Column's Role"), std::move(experiment));
    if (wasSuggesting)
        m_suggestion->propose();
}

void DataPage::showAdvice()
{
    const Experiment& experiment = m_document->experiment();
    const Plan& plan = m_document->plan();
    const bool failed = !m_opened.dataset && !m_opened.error.isEmpty();
    m_samplesOrHint->setCurrentIndex(!experiment.data.train.isGiven() || failed ? 1 : 0);

    const bool hasOwnData = m_isCurrent && m_opened.survey && !experiment.data.train.isSynthetic();
    const bool mismatch =
        hasOwnData && plan.problems.empty() && differsInKind(plan, experiment.training, taskOf(m_opened));
    const bool isNeeded = m_suggestion->isHidden() && (mismatch || (hasOwnData && !m_opened.error.isEmpty()));
    m_suggest->setEnabled(!experiment.data.train.paths.empty() && m_suggestion->isHidden());
    setStyleProperty(m_suggest, "role", isNeeded ? "primary" : "");
    m_suggest->setIcon(icon("fit", isNeeded ? &Colours::onAccent : &Colours::text));
    if (m_suggestion->isPending())
        m_advice->clear(); // The model is about to change.
    if (!m_isCurrent || m_suggestion->isPending())
        return;

    const bool refused = !m_opened.error.isEmpty();
    m_advice->setToolTip(plainToolTip(m_opened.error));
    if (failed)
        m_advice->showMessage(Notice::Kind::Error, withFieldNames(m_opened.error), tr("Try again"));
    else if (refused)
        m_advice->showMessage(Notice::Kind::Warning,
                              tr("The model cannot take this data yet. %1")
                                  .arg(mismatch ? describeNeeds(taskOf(m_opened)) : withFieldNames(m_opened.error)));
    else if (mismatch)
        m_advice->showMessage(Notice::Kind::Note,
                              tr("The model turns %1 into %2. %3")
                                  .arg(shapeText(plan.input), shapeText(plan.output), describeNeeds(taskOf(m_opened))));
    else if (m_opened.dataset && !m_opened.dataset->notes().empty())
        m_advice->showMessage(Notice::Kind::Note,
                              withFieldNames(QString::fromStdString(m_opened.dataset->notes().front())));
    else
        m_advice->clear();
}

} // namespace strata
