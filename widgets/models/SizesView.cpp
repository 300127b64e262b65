#include "models/SizesView.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "models/ComparedModels.h"
#include "models/StackedBars.h"
#include "models/Treemap.h"

#include <QBoxLayout>
#include <QToolButton>

namespace strata {
namespace {

constexpr int treemapsInARow = 3;

QFrame* cardFor(PartChart* chart, PlainLabel* heading, QToolButton* extra = nullptr)
{
    heading->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* header = new QHBoxLayout;
    header->setContentsMargins(spacing::normal, 0, 0, 0);
    header->setSpacing(2);
    header->addWidget(heading, 1);
    if (extra)
        header->addWidget(extra);
    header->addWidget(exportButton(chart, chart));

    auto* card = new QFrame;
    card->setProperty("role", "card");
    auto* layout = new QVBoxLayout(card);
    layout->setContentsMargins(spacing::tight, spacing::tight, spacing::tight, spacing::tight);
    layout->setSpacing(0);
    layout->addLayout(header);
    layout->addWidget(chart, 1);
    return card;
}

} // namespace

SizesView::SizesView(QWidget* parent)
    : QScrollArea(parent),
      m_byLayer(new StackedBars(StackedBars::Division::ByLayer)),
      m_byKind(new StackedBars(StackedBars::Division::ByKind)),
      m_grid(new QGridLayout)
{
    auto* bars = new QHBoxLayout;
    for (StackedBars* chart : {m_byLayer, m_byKind})
        bars->addWidget(cardFor(chart, new PlainLabel(chart->accessibleName(), PlainLabel::Role::Heading)),
                        chart == m_byLayer ? 2 : 1);
    connect(m_byLayer, &PartChart::layerChosen, this, &SizesView::layerChosen);

    auto* content = new QWidget;
    auto* layout = new QVBoxLayout(content);
    layout->setContentsMargins({});
    layout->setSpacing(spacing::normal);
    layout->addLayout(bars);
    layout->addLayout(m_grid, 1);
    setWidget(content);
    setWidgetResizable(true);
    setFocusPolicy(Qt::NoFocus);
}

void SizesView::setModels(const ComparedModels& models, Measure measure, bool logarithmic)
{
    std::vector<ChartedModel> charted;
    for (const ComparedModel& model : models.all())
        charted.push_back({model.name, model.breakDown(measure, models.convention())});
    m_byLayer->setModels(charted, measure, logarithmic);
    m_byKind->setModels(charted, measure, logarithmic);

    while (m_treemaps.size() < charted.size())
        addTreemap();
    for (; m_treemaps.size() > charted.size(); m_treemaps.pop_back())
        delete m_treemaps.back()->parentWidget();
    for (int column = 0; column < treemapsInARow; ++column)
        m_grid->setColumnStretch(column, column < std::ssize(charted) ? 1 : 0);
    for (std::size_t model = 0; model < charted.size(); ++model)
        m_treemaps[model]->setModel(std::move(charted[model]), measure);
}

void SizesView::addTreemap()
{
    auto* treemap = new Treemap;
    auto* heading = new PlainLabel({}, PlainLabel::Role::Heading);
    auto* out = new QToolButton;
    out->setIcon(icon("up"));
    out->setAccessibleName(tr("Out of this block"));
    out->setToolTip(tr("Out of this block (Backspace)"));
    connect(out, &QToolButton::clicked, treemap, &Treemap::goOut);
    connect(treemap, &Treemap::placeChanged, heading, [=] {
        heading->setText(treemap->place());
        out->setVisible(treemap->canGoOut());
    });
    connect(treemap, &PartChart::layerChosen, this, &SizesView::layerChosen);

    const auto index = static_cast<int>(m_treemaps.size());
    m_grid->addWidget(cardFor(treemap, heading, out), index / treemapsInARow, index % treemapsInARow);
    m_treemaps.push_back(treemap);
}

} // namespace strata
