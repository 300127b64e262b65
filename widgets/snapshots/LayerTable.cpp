#include "snapshots/LayerTable.h"

#include "common/Controls.h"
#include "common/Numbers.h"
#include "common/TableCopy.h"
#include "common/Theme.h"

#include <QPainter>
#include <QStyledItemDelegate>

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

constexpr int barRole = Qt::UserRole;
constexpr int rowsAfterLayers = 2;
constexpr double decadesInABar = 6;

class BarDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        constexpr int thickness = 3;
        QStyledItemDelegate::paint(painter, option, index);
        const QVariant share = index.data(barRole);
        if (!share.isValid())
            return;
        const QRect track(option.rect.left() + spacing::normal, option.rect.bottom() - thickness,
                          option.rect.width() - spacing::normal - spacing::tight, thickness);
        painter->fillRect(track, blend(Theme::colours().border, Theme::colours().surface, 0.5));
        painter->fillRect(QRect(track.topLeft(), QSize(qRound(share.toDouble() * track.width()), thickness)),
                          Theme::seriesColour(0));
    }
};

std::vector<LayerSnapshot> rowsOf(const Snapshot& snapshot)
{
    std::vector<LayerSnapshot> rows = snapshot.layers;
    rows.push_back({.path = LayerTable::tr("The loss").toStdString(), .forwardSeconds = snapshot.lossSeconds});
    rows.push_back({.path = LayerTable::tr("The optimizer").toStdString(), .backwardSeconds = snapshot.updateSeconds});
    return rows;
}

/// The time of one step is noisy, and that of the first includes setting up.
std::vector<LayerSnapshot> steadyRowsOf(const Snapshots& snapshots, int chosen)
{
    constexpr int mostSnapshots = 5;
    std::vector<Snapshot> recent;
    for (int index = chosen; index >= 0 && index > chosen - mostSnapshots; --index)
        recent.push_back({.layers = rowsOf(*snapshots[index])});
    std::vector<LayerSnapshot> rows = recent.front().layers;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        for (const auto time : {&LayerSnapshot::forwardSeconds, &LayerSnapshot::backwardSeconds}) {
            std::vector<float> times;
            for (const Snapshot& snapshot : recent) {
                if (const LayerSnapshot* layer = findLayer(snapshot, rows[row].path, row))
                    times.push_back(layer->*time);
            }
            std::ranges::sort(times);
            rows[row].*time = times[(times.size() - 1) / 2];
        }
    }
    return rows;
}

QString textOf(double value, LayerTable::Column column)
{
    if (column == LayerTable::Dead)
        return formatPercent(value, 0);
    return column == LayerTable::Time ? QString::number(value, 'f', value < 100 ? 2 : 0) : formatMeasure(value, 2);
}

} // namespace

std::optional<double> figureOf(const LayerSnapshot& layer, LayerTable::Column column)
{
    const double seconds = layer.forwardSeconds + layer.backwardSeconds;
    switch (column) {
    case LayerTable::Gradient: return layer.gradientNorm;
    case LayerTable::Update: return layer.updateRatio;
    case LayerTable::Dead: return layer.deadShare;
    case LayerTable::Time: return seconds > 0 ? std::optional(1000 * seconds) : std::nullopt;
    default: return std::nullopt;
    }
}

const LayerSnapshot* findLayer(const Snapshot& snapshot, const std::string& path, std::size_t hint)
{
    if (hint < snapshot.layers.size() && snapshot.layers[hint].path == path)
        return &snapshot.layers[hint];
    const auto found = std::ranges::find(snapshot.layers, path, &LayerSnapshot::path);
    return found == snapshot.layers.end() ? nullptr : &*found;
}

void LayerTable::show(const Snapshots& snapshots, int chosen)
{
    std::vector<LayerSnapshot> rows = steadyRowsOf(snapshots, chosen);
    m_largestGradient = m_longestTime = m_stepTime = 0;
    for (const LayerSnapshot& row : rows) {
        m_largestGradient = std::max(m_largestGradient, figureOf(row, Gradient).value_or(0));
        m_longestTime = std::max(m_longestTime, figureOf(row, Time).value_or(0));
        m_stepTime += figureOf(row, Time).value_or(0);
    }
    if (std::ranges::equal(rows, m_rows, {}, &LayerSnapshot::path, &LayerSnapshot::path)) {
        m_rows = std::move(rows);
        emit dataChanged(index(0, 0), index(rowCount() - 1, Columns - 1));
        return;
    }
    beginResetModel();
    m_rows = std::move(rows);
    endResetModel();
}

std::string LayerTable::pathAt(int row) const
{
    return row >= 0 && row < rowCount() - rowsAfterLayers ? m_rows[row].path : std::string();
}

int LayerTable::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int LayerTable::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : Columns;
}

double LayerTable::barOf(double value, Column column) const
{
    if (column == Dead || value <= 0)
        return value;
    if (column == Time)
        return value / m_longestTime;
    return std::clamp(1 + std::log10(column == Gradient ? value / m_largestGradient : value) / decadesInABar, 0.0, 1.0);
}

QString LayerTable::toolTipOf(const LayerSnapshot& row, Column column) const
{
    if (column != Time || !figureOf(row, Time))
        return plainToolTip(QString::fromStdString(row.path));
    return tr("%1 of a step: %2 ms forward and %3 ms backward")
        .arg(formatPercent(*figureOf(row, Time) / m_stepTime, 1), formatMeasure(1000.0 * row.forwardSeconds, 3),
             formatMeasure(1000.0 * row.backwardSeconds, 3));
}

QVariant LayerTable::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const LayerSnapshot& row = m_rows[index.row()];
    const auto column = static_cast<Column>(index.column());
    if (role == Qt::ToolTipRole)
        return toolTipOf(row, column);
    if (role == Qt::TextAlignmentRole)
        return headerData(column, Qt::Horizontal, role);
    if (column == Name)
        return role == Qt::DisplayRole ? QString::fromStdString(row.path) : QVariant();
    const std::optional<double> value = figureOf(row, column);
    if (!value)
        return {};
    switch (role) {
    case Qt::DisplayRole: return textOf(*value, column);
    case Qt::FontRole: return Theme::numberFont();
    case exactValueRole: return *value;
    case barRole: return barOf(*value, column);
    default: return {};
    }
}

QVariant LayerTable::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal)
        return {};
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>((section == Name ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
    if (role == Qt::DisplayRole)
        return QStringList{tr("Layer"), tr("Gradient"), tr("Update"), tr("Dead"), tr("Time, ms")}.value(section);
    if (role != Qt::ToolTipRole)
        return {};
    return QStringList{tr("Choose a layer to see its history"),
                       tr("The norm of the layer's gradient. A full bar spans six powers of ten."),
                       tr("The step's change to the weights, over their norm. About 0.001 is usual."),
                       tr("The share of a relu's channels that gave 0 for the whole batch"),
                       tr("Forward and backward. Fused layers count under the first of them.")}
        .value(section);
}

Qt::ItemFlags LayerTable::flags(const QModelIndex& index) const
{
    return pathAt(index.row()).empty() ? Qt::NoItemFlags : QAbstractTableModel::flags(index);
}

QAbstractItemDelegate* LayerTable::barDelegate(QObject* parent)
{
    return new BarDelegate(parent);
}

} // namespace strata
