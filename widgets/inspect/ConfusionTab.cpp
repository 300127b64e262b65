#include "inspect/ConfusionTab.h"

#include "charts/ChartCard.h"
#include "charts/LineChart.h"
#include "common/Controls.h"
#include "common/Icons.h"
#include "common/Stepper.h"
#include "common/TableCard.h"
#include "inspect/ConfusionView.h"
#include "inspect/PredictionText.h"
#include "results/RegressionCharts.h"
#include "results/ResultText.h"
#include "results/TaskView.h"
#include "samples/SampleGrid.h"
#include "session/RunText.h"
#include "viewer/SampleActions.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QToolButton>

#include <algorithm>
#include <numeric>

namespace strata {
namespace {

constexpr int samplesPerPage = 48;
constexpr int mistakesOffered = 30;
constexpr int mostLabelsWithoutZoom = 16;

Tile judgedTile(const ScoredSplit& scored, const ScoredSample& scoredSample)
{
    const PredictionText text(scored.analysis.question, scoredSample);
    Tile tile = tileOf(scored.dataset, scoredSample.row);
    if (!scoredSample.predicted.empty())
        tile.suggestion = text.prediction.text.toStdString();
    tile.label = ConfusionTab::tr("Truth: %1\nPrediction: %2").arg(text.truth.text, text.prediction.text);
    tile.captions = {text.truth, text.prediction};
    return tile;
}

} // namespace

ConfusionTab::ConfusionTab(Document* document, QWidget* parent)
    : QWidget(parent),
      m_matrix(new ConfusionView),
      m_output(new QComboBox),
      m_zoom(new QWidget),
      m_list(new QComboBox),
      m_pages(new Stepper(samplesPerPage)),
      m_grid(new SampleGrid),
      m_actions(new SampleActions(document, m_grid)),
      m_hint(new PlainLabel({}, PlainLabel::Role::Muted)),
      m_chartTitle(new PlainLabel({}, PlainLabel::Role::Heading)),
      m_matrixCard(makeMatrixCard()),
      m_chartCard(makeChartCard())
{
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(spacing::normal);
    for (QWidget* card : std::initializer_list<QWidget*>{m_matrixCard, m_chartCard, makeSamplesCard()}) {
        card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        layout->addWidget(card, 3);
    }
    m_chartCard->hide();

    connect(m_matrix, &ConfusionView::chosenChanged, this, &ConfusionTab::followCell);
    connect(m_output, &QComboBox::activated, this, &ConfusionTab::showOutput);
    connect(m_list, &QComboBox::activated, this, [this](int index) {
        if (index > std::ssize(m_commonest))
            return;
        const QSignalBlocker once(m_matrix);
        m_matrix->choose(index == 0 ? std::nullopt : std::optional(m_commonest[index - 1]));
        followCell();
    });
    connect(m_pages, &Stepper::moved, this, &ConfusionTab::readPage);
    connect(m_grid, &SampleGrid::activated, this,
            [this](const QModelIndex& index) { emit sampleChosen(listedRows(), m_pages->first() + index.row()); });
    connect(m_actions, &SampleActions::originalRequested, this,
            [this](int tile) { emit originalRequested(listedRows(), m_pages->first() + tile); });
    connect(&m_reading, &BackgroundTask::failed, m_hint, &QLabel::setText);
}

QWidget* ConfusionTab::makeMatrixCard()
{
    auto* zoom = new QHBoxLayout(m_zoom);
    zoom->setContentsMargins({});
    zoom->setSpacing(2);
    const auto addZoom = [&](const char* picture, const QString& text, const std::function<void()>& action) {
        auto* button = new QToolButton;
        button->setIcon(icon(picture));
        button->setAccessibleName(text);
        button->setToolTip(tr("%1.\nThe wheel zooms, and dragging pans.").arg(text));
        connect(button, &QToolButton::clicked, this, action);
        zoom->addWidget(button);
    };
    addZoom("subtract", tr("Zoom out"), [this] { m_matrix->zoom(0.5); });
    addZoom("add", tr("Zoom in"), [this] { m_matrix->zoom(2); });
    addZoom("fit", tr("Show everything"), [this] { m_matrix->showAll(); });

    auto* card = new QFrame;
    QHBoxLayout* header = layOutCard(card, m_matrix);
    header->addWidget(new PlainLabel(tr("Confusion matrix"), PlainLabel::Role::Heading));
    header->addStretch();
    header->addWidget(m_zoom);
    header->addWidget(exportButton(m_matrix, m_matrix));
    return card;
}

ChartCard* ConfusionTab::makeChartCard()
{
    m_output->setAccessibleName(tr("Output"));
    m_output->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    auto* heading = new QWidget;
    auto* row = new QHBoxLayout(heading);
    row->setContentsMargins({});
    row->addWidget(m_chartTitle);
    row->addWidget(m_output);
    auto* card = new ChartCard(heading);
    card->chart()->setObjectName("overview");
    return card;
}

QWidget* ConfusionTab::makeSamplesCard()
{
    m_list->setObjectName("sampleList");
    m_list->setProperty("role", "heading");
    m_list->setAccessibleName(tr("Samples to list"));
    m_list->setToolTip(tr("The worst-predicted samples, or those of one of the commonest mistakes"));
    m_list->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_list->setMaxVisibleItems(16);
    m_list->setMinimumWidth(1);
    m_grid->setObjectName("judged");
    m_grid->setAccessibleName(tr("Samples, with the truth and the prediction"));
    m_grid->setSide(104);
    m_hint->setObjectName("samplesHint");

    auto* body = new QWidget;
    auto* column = new QVBoxLayout(body);
    column->setContentsMargins(spacing::normal, 0, 0, 0);
    column->setSpacing(spacing::normal);
    column->addWidget(m_hint);
    column->addWidget(m_grid, 1);

    auto* card = new QFrame;
    QHBoxLayout* header = layOutCard(card, body);
    header->addWidget(m_list);
    header->addStretch();
    header->addWidget(m_actions->button());
    header->addWidget(m_pages);
    return card;
}

void ConfusionTab::setScored(std::shared_ptr<const ScoredSplit> scored)
{
    m_reading.cancel();
    m_grid->setTiles({});
    m_scored = std::move(scored);
    if (!m_scored) {
        m_matrix->setConfusion(std::make_shared<Confusion>());
        return;
    }
    const ErrorAnalysis& analysis = m_scored->analysis;
    const PredictionStyle style = viewOf(analysis.question).style();
    m_matrixCard->setVisible(!style.showsNumbers);
    m_chartCard->setVisible(style.showsNumbers);
    static_cast<QHBoxLayout*>(layout())->setStretch(0, style.matrixStretch);
    m_matrix->setConfusion({m_scored, &analysis.confusion});
    m_zoom->setVisible(analysis.confusion.size() > mostLabelsWithoutZoom);
    m_commonest = analysis.confusion.commonestMistakes(mistakesOffered);
    followCell();

    // The first outputs of a forecast are its targets, one step ahead.
    const std::vector<std::string>& targets = analysis.forecast.targets;
    m_output->clear();
    for (std::size_t output = 0; output < (targets.empty() ? analysis.outputs.size() : targets.size()); ++output)
        m_output->addItem(ResultText::label(targets.empty() ? analysis.question.names[output] : targets[output]));
    m_output->setVisible(m_output->count() > 1);
    if (style.showsNumbers)
        showOutput(0);
}

void ConfusionTab::showRow(int row)
{
    if (viewOf(m_scored->analysis.question).style().showsNumbers) {
        showOutput(row);
        return;
    }
    m_matrix->choose({});
    std::vector<int> samples;
    for (const auto& [place, cell] : m_matrix->picture().confusion().cells) {
        if (place.truth == row)
            samples.insert(samples.end(), cell.samples.begin(), cell.samples.end());
    }
    std::ranges::sort(samples);
    samples.erase(std::unique(samples.begin(), samples.end()), samples.end());
    offerLists(tr("%1, the worst first").arg(m_matrix->picture().labels()[row]));
    list(std::move(samples));
}

void ConfusionTab::showOutput(int output)
{
    m_output->setCurrentIndex(output % m_output->count());
    TitledChart drawn = RegressionCharts::overview(m_scored->analysis, output);
    m_chartTitle->setText(drawn.title);
    LineChart* chart = m_chartCard->chart();
    chart->clear();
    chart->setAccessibleName(drawn.title);
    chart->setAxes(drawn.chart.xAxis, drawn.chart.yAxis);
    chart->setLines(std::move(drawn.chart.lines));
}

void ConfusionTab::offerLists(const QString& other)
{
    const ConfusionPicture& picture = m_matrix->picture();
    m_list->clear();
    m_list->addItem(tr("Worst predicted"));
    for (const Reading cell : m_commonest)
        m_list->addItem(tr("%1 (%2)").arg(picture.name(cell), RunText::count(picture.confusion().count(cell))));
    if (!other.isEmpty()) {
        m_list->addItem(other);
        m_list->setCurrentIndex(m_list->count() - 1);
    }
}

void ConfusionTab::followCell()
{
    const std::optional<Reading> cell = m_matrix->chosen();
    if (!cell) {
        std::vector<int> all(m_scored->analysis.scoredSamples.size());
        std::iota(all.begin(), all.end(), 0);
        offerLists();
        list(std::move(all));
        return;
    }
    const auto offered = std::ranges::find(m_commonest, *cell);
    offerLists(offered == m_commonest.end() ? m_matrix->picture().name(*cell) : QString());
    if (offered != m_commonest.end())
        m_list->setCurrentIndex(static_cast<int>(offered - m_commonest.begin()) + 1);
    const Confusion& confusion = m_matrix->picture().confusion();
    list(confusion.count(*cell) > 0 ? confusion.cells.at(*cell).samples : std::vector<int>());
}

void ConfusionTab::list(std::vector<int> samples)
{
    m_listed = std::move(samples);
    m_pages->reset(static_cast<int>(m_listed.size()));
    readPage();
}

void ConfusionTab::readPage()
{
    m_grid->setTiles({});
    m_hint->setText(m_listed.empty() ? tr("No samples.") : tr("Reading the samples…"));
    const std::vector page(m_listed.begin() + m_pages->first(), m_listed.begin() + m_pages->end());
    m_reading.run(
        [scored = m_scored, page](const std::stop_token& stop) {
            std::vector<Tile> tiles;
            for (std::size_t at = 0; at < page.size() && !stop.stop_requested(); ++at)
                tiles.push_back(judgedTile(*scored, scored->analysis.scoredSamples[page[at]]));
            return tiles;
        },
        [this](std::vector<Tile> tiles) {
            if (tiles.empty())
                return;
            m_hint->setText(tr("The truth above the prediction. Double-click to look inside."));
            m_grid->setSlice(tiles.front().slices / 2);
            m_grid->setTiles(std::move(tiles));
            m_grid->scrollToTop();
        });
}

std::vector<std::uint32_t> ConfusionTab::listedRows() const
{
    std::vector<std::uint32_t> rows(m_listed.size());
    std::ranges::transform(m_listed, rows.begin(),
                           [&](int sample) { return m_scored->analysis.scoredSamples[sample].row; });
    return rows;
}

} // namespace strata
