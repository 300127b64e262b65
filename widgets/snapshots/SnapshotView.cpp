#include "snapshots/SnapshotView.h"

#include "common/Controls.h"
#include "common/Numbers.h"
#include "common/TableCard.h"
#include "common/TableCopy.h"
#include "common/Theme.h"
#include "core/Text.h"
#include "snapshots/LayerHistory.h"
#include "snapshots/LayerTable.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QSlider>
#include <QStackedLayout>
#include <QToolButton>
#include <QTreeView>

#include <algorithm>

namespace strata {
namespace {

QString timeSplitOf(const Snapshot& snapshot)
{
    const double seconds = snapshot.computeSeconds + snapshot.waitSeconds;
    const double waited = seconds > 0 ? snapshot.waitSeconds / seconds : 0;
    QString split = SnapshotView::tr("Computing %1 · waiting for data %2")
                        .arg(formatPercent(1 - waited, 1), formatPercent(waited, 1));
    const auto slowest = std::ranges::max_element(snapshot.inputSeconds, {}, &StageSeconds::value_type::second);
    if (waited < 0.05 || slowest == snapshot.inputSeconds.end())
        return split;
    return SnapshotView::tr("%1, mostly for %2").arg(split, QString::fromStdString(slowest->first));
}

} // namespace

struct SnapshotView::Parts {
    QWidget* layOutLayers()
    {
        table->setModel(layers);
        table->setItemDelegate(LayerTable::barDelegate(table));
        QHeaderView* columns = table->header();
        columns->setStretchLastSection(false);
        columns->setSectionResizeMode(LayerTable::Name, QHeaderView::Stretch);
        const QFontMetrics metrics(Theme::numberFont());
        for (int column = LayerTable::Gradient; column < LayerTable::Columns; ++column) {
            const int figure = metrics.horizontalAdvance(column == LayerTable::Dead ? "100%" : "0.00012");
            columns->resizeSection(column, std::max(columns->sectionSizeHint(column), figure + spacing::section));
        }
        slider->setAccessibleName(tr("Step to show"));
        slider->setPageStep(5);
        step->setMinimumWidth(step->fontMetrics().horizontalAdvance(tr("Step %1").arg("000,000")));
        timeSplit->setObjectName("timeSplit");
        timeSplit->setToolTip(tr("Of the training steps since the snapshot before"));
        timeSplit->setWordWrap(true);
        timeSplit->setContentsMargins(spacing::normal, spacing::tight, spacing::normal, spacing::tight);

        auto* card = new QFrame;
        QHBoxLayout* header = layOutCard(card, table);
        header->addWidget(step);
        header->addWidget(slider, 1);
        header->addWidget(copyButton(table));
        card->layout()->addWidget(timeSplit);
        return card;
    }

    void showStep()
    {
        const Snapshot& snapshot = *snapshots[slider->value()];
        step->setText(tr("Step %1").arg(QString::fromStdString(formatCount(snapshot.step))));
        timeSplit->setText(timeSplitOf(snapshot));
        layers->show(snapshots, slider->value());
        if (table->currentIndex().isValid()) {
            showLayer();
            return;
        }
        auto layer = std::ranges::find(snapshot.layers, path, &LayerSnapshot::path);
        if (layer == snapshot.layers.end())
            layer = std::ranges::find_if(snapshot.layers, [](const auto& any) { return any.gradientNorm.has_value(); });
        table->setCurrentIndex(
            layers->index(layer == snapshot.layers.end() ? 0 : static_cast<int>(layer - snapshot.layers.begin()), 0));
    }

    void showLayer()
    {
        if (snapshots.empty())
            return;
        path = layers->pathAt(table->currentIndex().row());
        history->showLayer(snapshots, slider->value(), path);
    }

    Snapshots snapshots;
    /// Of the chosen layer.
    std::string path;

    LayerTable* layers = nullptr;
    QStackedLayout* pages = nullptr;
    QTreeView* table = makeTable("layerFigures", tr("Figures by layer"));
    PlainLabel* step = new PlainLabel({}, PlainLabel::Role::Heading);
    QSlider* slider = new QSlider(Qt::Horizontal);
    PlainLabel* timeSplit = new PlainLabel({}, PlainLabel::Role::Muted);
    LayerHistory* history = new LayerHistory;
};

SnapshotView::SnapshotView(QWidget* parent) : QWidget(parent), m_parts(std::make_unique<Parts>())
{
    Parts& parts = *m_parts;
    parts.layers = new LayerTable(this);
    auto* content = new QWidget;
    auto* columns = new QHBoxLayout(content);
    columns->setContentsMargins({});
    columns->setSpacing(spacing::normal);
    columns->addWidget(parts.layOutLayers(), 6);
    columns->addWidget(parts.history, 5);

    parts.pages = new QStackedLayout(this);
    parts.pages->addWidget(new EmptyState("layer", tr("Nothing to look into yet"),
                                          tr("From its first step on, a run records histograms, gradients and the time "
                                             "of each layer, unless Monitoring is off in its training settings.")));
    parts.pages->addWidget(content);

    connect(parts.slider, &QSlider::valueChanged, this, [&parts] { parts.showStep(); });
    connect(parts.table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [&parts] { parts.showLayer(); });
}

SnapshotView::~SnapshotView()
{
    // The children outlive the parts.
    m_parts->table->selectionModel()->disconnect(this);
}

void SnapshotView::setSnapshots(const Snapshots& snapshots)
{
    Parts& parts = *m_parts;
    if (snapshots == parts.snapshots)
        return;
    const int chosen = parts.slider->value();
    const bool keepsStep = chosen + 1 < std::ssize(parts.snapshots) && chosen < std::ssize(snapshots) &&
                           snapshots[chosen] == parts.snapshots[chosen];
    parts.snapshots = snapshots;
    parts.pages->setCurrentIndex(snapshots.empty() ? 0 : 1);
    if (snapshots.empty())
        return;
    const QSignalBlocker blocker(parts.slider);
    parts.slider->setMaximum(static_cast<int>(snapshots.size()) - 1);
    parts.slider->setValue(keepsStep ? chosen : parts.slider->maximum());
    parts.showStep();
}

} // namespace strata
