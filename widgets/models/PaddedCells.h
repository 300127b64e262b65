#pragma once

#include <QStyledItemDelegate>

namespace strata {

/// Sets a table's cells in as far as its titles. A style sheet could do that only by dropping the model's colours.
class PaddedCells : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
};

} // namespace strata
