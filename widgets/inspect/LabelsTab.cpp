#include "inspect/LabelsTab.h"

#include "common/Controls.h"
#include "common/Numbers.h"
#include "common/Stepper.h"
#include "common/TableCard.h"
#include "samples/SampleGrid.h"
#include "session/ProgressRow.h"
#include "viewer/SampleActions.h"

#include <QBoxLayout>
#include <QToolButton>

#include <algorithm>

namespace strata {
namespace {

constexpr int doubtsPerPage = 60;

Tile doubtedTile(const Dataset& dataset, const DoubtfulLabel& doubt)
{
    Tile tile = tileOf(dataset, doubt.row);
    const std::vector<std::string>& classes = dataset.resolved().classes;
    tile.suggestion = classes[doubt.likelier];
    tile.captions = {{QString::fromStdString(classes[doubt.label])},
                     {QString::fromStdString(*tile.suggestion), &Colours::accent, formatPercent(doubt.share, 0)}};
    return tile;
}

} // namespace

LabelsTab::LabelsTab(Document* document, QWidget* parent)
    : QFrame(parent),
      m_hint(new PlainLabel({}, PlainLabel::Role::Muted)),
      m_pages(new Stepper(doubtsPerPage)),
      m_grid(new SampleGrid),
      m_actions(new SampleActions(document, m_grid))
{
    m_hint->setObjectName("labelsHint");
    m_hint->setWordWrap(true);
    m_grid->setObjectName("doubted");
    m_grid->setAccessibleName(tr("Samples whose labels may be wrong"));
    m_grid->setSide(124);
    auto* progress = new ProgressRow;
    progress->follow(&m_task);
    auto* body = new QWidget;
    auto* column = new QVBoxLayout(body);
    column->setContentsMargins(spacing::normal, 0, 0, 0);
    column->setSpacing(spacing::normal);
    column->addWidget(m_hint);
    column->addWidget(m_grid, 1);
    QHBoxLayout* header = layOutCard(this, body);
    header->addStrut(progress->sizeHint().height());
    header->addWidget(new PlainLabel(tr("Likely wrong labels"), PlainLabel::Role::Heading));
    header->addStretch();
    header->addWidget(progress);
    header->addWidget(m_actions->button());
    header->addWidget(m_pages);

    connect(m_pages, &Stepper::moved, this, &LabelsTab::readPage);
    connect(m_grid, &SampleGrid::activated, this, [this](const QModelIndex& index) { showOriginal(index.row()); });
    connect(m_actions, &SampleActions::originalRequested, this, &LabelsTab::showOriginal);
    connect(&m_task, &ProgressTask::failed, m_hint, &QLabel::setText);
}

void LabelsTab::setSubject(std::shared_ptr<const TrainedModel> model, std::optional<Dataset> dataset)
{
    m_task.cancel();
    m_model = std::move(model);
    m_dataset = std::move(dataset);
    m_doubts.reset();
    m_grid->setTiles({});
    m_pages->reset(0);
    m_actions->setOwner(m_model ? std::optional(m_model->experiment) : std::nullopt);
    review();
}

void LabelsTab::showEvent(QShowEvent*)
{
    review();
}

void LabelsTab::review()
{
    if (!isVisible() || !m_model || !m_dataset || m_doubts || m_task.isRunning())
        return;
    m_hint->setText(tr("Comparing each sample with those that the model sees as most like it…"));
    m_task.start([this, model = m_model, dataset = *m_dataset](const Progress& progress) {
        return [this, doubts = doubtfulLabels(*model, dataset, progress)] {
            m_doubts = doubts;
            m_pages->reset(static_cast<int>(doubts.size()));
            readPage();
        };
    });
}

void LabelsTab::readPage()
{
    m_hint->setText(m_doubts->empty() ? tr("Every sample looks most like those of its own class.")
                                      : tr("Under each label is the class of the samples most like it. "
                                           "Press A to give it to those that you select, or Delete "
                                           "to exclude them."));
    const std::vector page(m_doubts->begin() + m_pages->first(), m_doubts->begin() + m_pages->end());
    m_task.start([this, dataset = *m_dataset, page](const Progress& progress) {
        std::vector<Tile> tiles;
        for (const DoubtfulLabel& doubt : page) {
            report(progress, "Reading samples", std::ssize(tiles), std::ssize(page));
            tiles.push_back(doubtedTile(dataset, doubt));
        }
        return [this, tiles] {
            m_grid->setSlice(tiles.empty() ? 0 : tiles.front().slices / 2);
            m_grid->setTiles(tiles);
            m_grid->scrollToTop();
        };
    });
}

void LabelsTab::showOriginal(int tile)
{
    std::vector<std::uint32_t> rows(m_doubts->size());
    std::ranges::transform(*m_doubts, rows.begin(), &DoubtfulLabel::row);
    emit originalRequested(rows, m_pages->first() + tile);
}

} // namespace strata
