#include "models/PaddedCells.h"

#include <QPainter>
#include <QWidget>

namespace strata {
namespace {

constexpr QMargins cellPadding(5, 0, 5, 0);
constexpr QMargins roomBetweenRows(0, 2, 0, 2);

QStyleOptionViewItem withinPadding(QStyleOptionViewItem option)
{
    option.rect -= cellPadding;
    return option;
}

} // namespace

void PaddedCells::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    QStyleOptionViewItem ground = option;
    initStyleOption(&ground, index);
    painter->save();
    painter->setClipRegion(QRegion(option.rect) - (option.rect - cellPadding), Qt::IntersectClip);
    option.widget->style()->drawPrimitive(QStyle::PE_PanelItemViewItem, &ground, painter, option.widget);
    painter->restore();
    QStyledItemDelegate::paint(painter, withinPadding(option), index);
}

QSize PaddedCells::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    return QStyledItemDelegate::sizeHint(withinPadding(option), index).grownBy(cellPadding + roomBetweenRows);
}

} // namespace strata
