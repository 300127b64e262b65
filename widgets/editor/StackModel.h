#pragma once

#include "diagram/Diagram.h"

#include <QAbstractListModel>

namespace strata {

/// A Diagram's rows as items, for selection, the keyboard and screen readers.
class StackModel : public QAbstractListModel {
    Q_OBJECT

public:
    using QAbstractListModel::QAbstractListModel;

    const Diagram& diagram() const { return m_diagram; }
    void setDiagram(Diagram diagram);

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;

private:
    Diagram m_diagram;
};

} // namespace strata
