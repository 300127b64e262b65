#pragma once

#include "diagnostics/Snapshot.h"
#include "snapshots/SnapshotView.h"

#include <QAbstractTableModel>

class QAbstractItemDelegate;

namespace strata {

/// A row for each layer of one snapshot, then the loss and the optimizer, which have only a time.
class LayerTable : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { Name, Gradient, Update, Dead, Time, Columns };

    using QAbstractTableModel::QAbstractTableModel;

    /// A time is the median over that snapshot and the four before it. The model is reset only for other layers.
    void show(const Snapshots& snapshots, int chosen);
    /// Empty for a row that is no layer.
    std::string pathAt(int row) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;

    /// Draws a bar under each figure: on a logarithmic scale for gradients and updates.
    static QAbstractItemDelegate* barDelegate(QObject* parent);

private:
    double barOf(double value, Column column) const;
    QString toolTipOf(const LayerSnapshot& row, Column column) const;

    std::vector<LayerSnapshot> m_rows;
    double m_largestGradient = 0;
    double m_longestTime = 0;
    double m_stepTime = 0;
};

/// A time is in milliseconds.
std::optional<double> figureOf(const LayerSnapshot& layer, LayerTable::Column column);

/// Null if the snapshot has no such layer. `hint` is where it is likely to be.
const LayerSnapshot* findLayer(const Snapshot& snapshot, const std::string& path, std::size_t hint = 0);

} // namespace strata
