#pragma once

#include "diff/Diff.h"

#include <QAbstractTableModel>

namespace strata {

/// A Diff as a table, with the totals in its last row.
class DiffModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { LayerA, LayerB, Weights, CountA, CountB, Difference, Reason, ColumnCount };

    using QAbstractTableModel::QAbstractTableModel;

    /// Without `unchanged`, one row stands for all the layers that are the same, so that each column still adds up.
    void setDiff(const Diff& diff, bool unchanged);
    const DiffRow& row(int number) const { return m_rows[number]; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::vector<DiffRow> m_rows;
};

} // namespace strata
