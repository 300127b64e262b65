#include "snapshots/LayerHistory.h"

#include "charts/ChartCard.h"
#include "charts/LineChart.h"
#include "common/Choice.h"
#include "common/TableCard.h"
#include "common/Theme.h"
#include "snapshots/HistogramChart.h"
#include "snapshots/LayerTable.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QToolButton>

#include <algorithm>

namespace strata {
namespace {

using Choices = QList<std::pair<QString, QVariant>>;

/// Leaves a list that has not changed alone, as the user may have it open.
void offer(QComboBox& box, const Choices& choices)
{
    Choices offered;
    for (int index = 0; index < box.count(); ++index)
        offered.append({box.itemText(index), box.itemData(index)});
    if (offered == choices)
        return;
    const QSignalBlocker blocker(box);
    const QString picked = box.currentText();
    box.clear();
    for (const auto& [text, value] : choices)
        box.addItem(text, value);
    box.setCurrentIndex(std::max(box.findText(picked), 0));
}

} // namespace

LayerHistory::LayerHistory(QWidget* parent)
    : QWidget(parent),
      m_histogramCard(new QFrame),
      m_tensorChoice(makeChoice("tensorChoice", tr("Tensor to show"))),
      m_histograms(new HistogramChart),
      m_figureChoice(makeChoice("figureChoice", tr("Figure to show")))
{
    QHBoxLayout* header = layOutCard(m_histogramCard, m_histograms);
    header->addWidget(m_tensorChoice);
    header->addStretch();
    header->addWidget(exportButton(m_histograms, m_histograms));

    auto* figureCard = new ChartCard(m_figureChoice);
    m_curve = figureCard->chart();

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(spacing::normal);
    layout->addWidget(m_histogramCard, 1);
    layout->addWidget(figureCard, 1);

    connect(m_tensorChoice, &QComboBox::currentIndexChanged, this, &LayerHistory::drawHistograms);
    connect(m_figureChoice, &QComboBox::currentIndexChanged, this, [this] {
        m_curve->resetView();
        drawFigure();
    });
}

void LayerHistory::showLayer(const Snapshots& snapshots, int chosen, const std::string& path)
{
    m_snapshots = snapshots;
    m_chosen = chosen;
    if (std::exchange(m_path, path) != path)
        m_curve->resetView();
    offerChoices();
    drawHistograms();
    drawFigure();
}

void LayerHistory::offerChoices()
{
    const Snapshot& snapshot = *m_snapshots[m_chosen];
    Choices tensors;
    for (const TensorSnapshot& tensor : snapshot.tensors) {
        const QString name = QString::fromStdString(tensor.name);
        if (name.section('.', 0, -2).toStdString() != m_path)
            continue;
        tensors.append({tr("Values of %1").arg(name.section('.', -1)), QVariantList{name, false}});
        tensors.append({tr("Gradients of %1").arg(name.section('.', -1)), QVariantList{name, true}});
    }
    offer(*m_tensorChoice, tensors);
    m_histogramCard->setVisible(!tensors.empty());

    Choices figures;
    const LayerSnapshot* layer = findLayer(snapshot, m_path);
    for (const auto& [title, column] :
         {std::pair{tr("Gradient norm"), LayerTable::Gradient}, std::pair{tr("Update ratio"), LayerTable::Update},
          std::pair{tr("Dead units"), LayerTable::Dead}, std::pair{tr("Time, ms"), LayerTable::Time}}) {
        if (layer != nullptr && figureOf(*layer, column))
            figures.append({title, static_cast<int>(column)});
    }
    offer(*m_figureChoice, figures);
}

void LayerHistory::drawHistograms()
{
    const QVariantList choice = m_tensorChoice->currentData().toList();
    const std::string name = choice.value(0).toString().toStdString();
    const bool gradients = choice.value(1).toBool();
    std::vector<HistogramChart::Column> columns;
    for (const auto& snapshot : m_snapshots) {
        const auto tensor = std::ranges::find(snapshot->tensors, name, &TensorSnapshot::name);
        if (tensor != snapshot->tensors.end())
            columns.push_back({snapshot->step, gradients ? tensor->gradients : tensor->weights});
    }
    m_histograms->setColumns(gradients ? tr("Gradient") : tr("Value"), std::move(columns), m_snapshots[m_chosen]->step);
    m_histograms->setAccessibleName(tr("Histograms of %1").arg(QString::fromStdString(name)));
}

void LayerHistory::drawFigure()
{
    const auto column = static_cast<LayerTable::Column>(m_figureChoice->currentData().toInt());
    ChartLine line{.style = {.label = QString::fromStdString(m_path), .kind = LineStyle::Kind::Dotted}};
    std::vector<ChartMarker> markers;
    for (const auto& snapshot : m_snapshots) {
        const LayerSnapshot* layer = findLayer(*snapshot, m_path);
        const std::optional<double> value = layer != nullptr ? figureOf(*layer, column) : std::nullopt;
        if (!value)
            continue;
        line.raw.append({static_cast<double>(snapshot->step), *value});
        if (snapshot == m_snapshots[m_chosen])
            markers.push_back({.x = static_cast<double>(snapshot->step), .y = value, .colour = 1});
    }
    const QString title = m_figureChoice->currentText();
    m_curve->setAxes({tr("Step"), ChartAxis::Format::Whole},
                     {title, column == LayerTable::Dead ? ChartAxis::Format::Percent : ChartAxis::Format::Number});
    m_curve->setAccessibleName(tr("%1 of %2").arg(title, line.style.label));
    m_curve->setLines({std::move(line)});
    m_curve->setMarkers(std::move(markers));
}

} // namespace strata
