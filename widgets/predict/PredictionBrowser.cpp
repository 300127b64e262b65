#include "predict/PredictionBrowser.h"

#include "common/Choice.h"
#include "common/Controls.h"
#include "common/Numbers.h"
#include "common/Stepper.h"
#include "common/TableCard.h"
#include "common/TableCopy.h"
#include "common/Tabs.h"
#include "samples/SampleGrid.h"
#include "session/Correcting.h"
#include "session/RunText.h"
#include "viewer/InputViews.h"
#include "viewer/SampleActions.h"
#include "viewer/SampleViewer.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QSpinBox>
#include <QStackedWidget>
#include <QTabWidget>
#include <QToolButton>
#include <QTreeView>

namespace strata {
namespace {

enum View { GridView, TableView, OriginalView };

constexpr int tilesPerPage = 200;
constexpr int whole = 100;

QSpinBox* makePercentBox(const char* name, const QString& accessibleName, int value)
{
    auto* box = new QSpinBox;
    box->setObjectName(name);
    box->setAccessibleName(accessibleName);
    box->setRange(0, whole);
    box->setSuffix("%");
    box->setButtonSymbols(QAbstractSpinBox::NoButtons);
    box->setValue(value);
    return box;
}

} // namespace

PredictionBrowser::PredictionBrowser(Document* document, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_model(new PredictionModel(this)),
      m_class(makeChoice("predictedClass", tr("The class that was predicted"))),
      m_order(makeChoice("order", tr("Order"))),
      m_confidence(new QWidget),
      m_least(makePercentBox("leastConfidence", tr("Least confidence"), 0)),
      m_most(makePercentBox("mostConfidence", tr("Most confidence"), whole)),
      m_count(new PlainLabel({}, PlainLabel::Role::Muted)),
      m_pages(new Stepper(tilesPerPage)),
      m_correct(new QStackedWidget),
      m_tabs(new QTabWidget),
      m_grid(new SampleGrid),
      m_table(makeTable("predictions", tr("Predictions"))),
      m_viewer(new SampleViewer(document))
{
    m_grid->setObjectName("predicted");
    m_grid->setAccessibleName(tr("Samples with their predictions"));
    m_grid->setSide(116);
    m_table->setModel(m_model);
    m_table->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_table->header()->setStretchLastSection(false);
    m_table->header()->setMinimumSectionSize(120);
    m_table->header()->setResizeContentsPrecision(tilesPerPage);
    addCopyActions(m_table);
    m_actions = {new SampleActions(document, m_grid), new SampleActions(document, m_table, [this](int row) {
                     return m_predictions->tileOf(listed()[row]);
                 })};
    m_model->setBadges([this](const Tile& tile) { return m_actions[TableView]->badgeOf(tile); });
    for (const SampleActions* actions : m_actions)
        m_correct->addWidget(actions->button());
    m_correct->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    m_tabs->setObjectName("predictionTabs");
    for (const auto& [content, title] : std::initializer_list<std::pair<QWidget*, QString>>{
             {m_grid, tr("Grid")}, {m_table, tr("Table")}, {m_viewer, tr("Viewer")}}) {
        auto* tab = new QWidget;
        auto* column = new QVBoxLayout(tab);
        column->setContentsMargins(0, spacing::normal, 0, 0);
        column->addWidget(content);
        m_tabs->addTab(tab, title);
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(spacing::tight);
    layout->addWidget(makeFilters());
    layout->addWidget(m_tabs, 1);

    connect(m_tabs, &QTabWidget::currentChanged, this, [this](int tab) {
        m_correct->setCurrentIndex(tab);
        m_correct->setEnabled(tab != OriginalView);
        m_pages->setVisible(tab == GridView && std::ssize(listed()) > tilesPerPage);
    });
    connect(m_pages, &Stepper::moved, this, &PredictionBrowser::readPage);
    const auto viewTile = [this](int tile) { view(m_pages->first() + tile); };
    connect(m_actions[GridView], &SampleActions::originalRequested, this, viewTile);
    connect(m_grid, &SampleGrid::activated, this, [=](const QModelIndex& index) { viewTile(index.row()); });
    connect(m_actions[TableView], &SampleActions::originalRequested, this, &PredictionBrowser::view);
    connect(m_table, &QTreeView::activated, this, [this](const QModelIndex& index) { view(index.row()); });
}

QWidget* PredictionBrowser::makeFilters()
{
    m_order->addItems({tr("As listed"), tr("Least certain first"), tr("Most certain first"), tr("By prediction")});
    m_class->setMaximumWidth(240);
    m_count->setObjectName("listedCount");
    auto* range = new QHBoxLayout(m_confidence);
    range->setContentsMargins({});
    range->addWidget(new PlainLabel(tr("Confidence from"), PlainLabel::Role::Muted));
    range->addWidget(m_least);
    range->addWidget(new PlainLabel(tr("to"), PlainLabel::Role::Muted));
    range->addWidget(m_most);
    auto* filters = new QWidget;
    auto* row = new QHBoxLayout(filters);
    row->setContentsMargins({});
    row->setSpacing(spacing::normal);
    for (QWidget* part : std::initializer_list<QWidget*>{m_class, m_order, m_confidence, m_count})
        row->addWidget(part);
    row->addStretch();
    row->addWidget(m_pages);
    row->addWidget(m_correct);
    for (QComboBox* choice : {m_class, m_order})
        connect(choice, &QComboBox::activated, this, &PredictionBrowser::list);
    for (QSpinBox* box : {m_least, m_most})
        connect(box, &QSpinBox::valueChanged, this, &PredictionBrowser::list);
    return filters;
}

void PredictionBrowser::setPredictions(std::shared_ptr<const Predictions> predictions)
{
    m_model->list({}, {});
    m_predictions = std::move(predictions);
    if (m_predictions) {
        const bool hasGrid = m_predictions->hasPictures() && !m_predictions->hasMasks();
        const bool hadGrid = m_tabs->isTabVisible(GridView);
        offerTab(*m_tabs, GridView, hasGrid, TableView);
        offerTab(*m_tabs, OriginalView, m_predictions->hasPictures() || m_viewer->hasUnsavedStrokes(), TableView);
        if (hasGrid != hadGrid)
            m_tabs->setCurrentIndex(m_predictions->hasMasks() ? OriginalView : hasGrid ? GridView : TableView);
        m_correct->setVisible(m_predictions->hasPictures());
        const bool hasConfidence = !m_predictions->answers.empty() && m_predictions->answers.front().confidence;
        m_confidence->setVisible(hasConfidence);
        if (!hasConfidence)
            m_order->setCurrentIndex(0);
        for (SampleActions* actions : m_actions)
            actions->setOwner(m_predictions->model().experiment);
        offerClasses();
    }
    list();
}

std::string PredictionBrowser::labelOf(int answer) const
{
    const std::optional<Correction> named = m_predictions->tileOf(answer).correction;
    const bool isCorrectable = named && hasDataOf(*m_document, m_predictions->model().experiment);
    const std::string& predicted = m_predictions->answers[answer].label;
    return isCorrectable ? currentCorrection(*m_document, *named).label.value_or(predicted) : predicted;
}

void PredictionBrowser::offerClasses()
{
    std::map<std::string, std::int64_t> counts;
    for (const Answer& answer : m_predictions->answers)
        ++counts[answer.label];
    const QVariant chosen = m_class->currentData();
    m_class->clear();
    m_class->addItem(tr("All classes"), QString());
    m_class->setVisible(m_predictions->hasClasses());
    if (!m_predictions->hasClasses())
        return;
    for (const auto& [label, count] : counts) {
        const QString name = QString::fromStdString(label);
        m_class->addItem(tr("%1 (%2)").arg(name, RunText::count(count)), name);
    }
    m_class->setCurrentIndex(std::max(m_class->findData(chosen), 0));
}

void PredictionBrowser::list()
{
    m_model->list(m_predictions, {.label = m_class->currentData().toString().toStdString(),
                                  .least = m_confidence->isHidden() ? 0 : 1.0 * m_least->value() / whole,
                                  .most = m_confidence->isHidden() ? 1 : 1.0 * m_most->value() / whole,
                                  .order = static_cast<PredictionModel::Order>(m_order->currentIndex())});
    m_table->header()->resizeSections(QHeaderView::ResizeToContents);
    const int count = static_cast<int>(listed().size());
    m_count->setText(m_predictions
                         ? tr("%1 of %2").arg(RunText::count(count), RunText::count(std::ssize(m_predictions->answers)))
                         : QString());
    m_pages->reset(count);
    m_pages->setVisible(m_tabs->currentIndex() == GridView && count > tilesPerPage);
    readPage();
    view(-1);
}

void PredictionBrowser::readPage()
{
    m_reading.cancel();
    m_grid->setTiles({});
    if (!m_predictions || !m_tabs->isTabVisible(GridView))
        return;
    const std::vector page(listed().begin() + m_pages->first(), listed().begin() + m_pages->end());
    m_reading.run(
        [predictions = m_predictions, page](const std::stop_token& stop) {
            std::vector<Tile> tiles;
            for (std::size_t at = 0; at < page.size() && !stop.stop_requested(); ++at)
                tiles.push_back(predictions->readTile(page[at]));
            return tiles;
        },
        [this](std::vector<Tile> tiles) {
            m_grid->setSlice(tiles.empty() ? 0 : tiles.front().slices / 2);
            m_grid->setTiles(std::move(tiles));
            m_grid->scrollToTop();
        });
}

/// With -1 the viewer starts at the first, and stays behind its tab.
void PredictionBrowser::view(int row)
{
    if (!m_predictions || !m_predictions->hasPictures())
        return m_viewer->setSamples({}, 0);
    const auto read = [predictions = m_predictions, answers = listed()](int at, const Progress& progress) {
        ViewedSample sample = viewedInput(predictions->model(), predictions->inputs[answers[at]], progress);
        if (const Caption caption = predictions->tileOf(answers[at]).captions.front(); !predictions->hasMasks())
            sample.caption = tr("prediction: %1 %2").arg(caption.text, caption.value);
        return sample;
    };
    m_viewer->setSamples({static_cast<int>(listed().size()), read, m_predictions->model().experiment}, row);
    if (row >= 0)
        m_tabs->setCurrentIndex(OriginalView);
}

} // namespace strata
