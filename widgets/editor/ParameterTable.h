#pragma once

#include "graph/Model.h"
#include "training/TensorStatistics.h"

#include <QWidget>

class QSortFilterProxyModel;
class QTreeView;

namespace strata {

class Document;
class ParameterModel;
class PlainLabel;
class StartingWeights;

/// Every tensor of the document's model, to sort, filter and copy.
class ParameterTable : public QWidget {
    Q_OBJECT

public:
    ParameterTable(const Document* document, const StartingWeights* start, QWidget* parent = nullptr);

    /// An empty list hides their columns.
    void setStatistics(const std::vector<TensorStatistics>& statistics);

signals:
    void layerChosen(const strata::LayerAddress& address);

protected:
    void showEvent(QShowEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void refresh();
    void fitColumns();
    void showSum();
    /// The selected rows or else all that pass the filter, under their titles, with tabs between the cells.
    void copy();

    const Document* m_document;
    const StartingWeights* m_start;
    ParameterModel* m_model;
    QSortFilterProxyModel* m_sorted;
    QTreeView* m_view;
    PlainLabel* m_sum;
};

} // namespace strata
