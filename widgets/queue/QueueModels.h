#pragma once

#include "sweeps/Results.h"

#include <QAbstractTableModel>

namespace strata {

class RunQueue;

/// A row for each sweep in the queue.
class QueueModel : public QAbstractTableModel {
    Q_OBJECT

public:
    explicit QueueModel(const RunQueue* queue, QObject* parent = nullptr);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    void follow();
    QStringList cellsOf(const Sweep& sweep) const;

    const RunQueue* m_queue;
    QList<QStringList> m_rows;
};

/// One sweep's ResultsTable.
class ResultsModel : public QAbstractTableModel {
    Q_OBJECT

public:
    using QAbstractTableModel::QAbstractTableModel;

    /// Null for none.
    void setSweep(const Sweep* sweep);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    ResultsTable m_table;
    std::vector<Trial> m_trials;
};

} // namespace strata
