#include "editor/StackModel.h"

#include "common/Controls.h"
#include "diagram/DiagramPainter.h"
#include "diagram/DiagramText.h"

#include <QSize>

namespace strata {

void StackModel::setDiagram(Diagram diagram)
{
    if (diagram.rows.size() == m_diagram.rows.size()) {
        m_diagram = std::move(diagram);
        emit dataChanged(index(0), index(rowCount() - 1));
        return;
    }
    beginResetModel();
    m_diagram = std::move(diagram);
    endResetModel();
}

int StackModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_diagram.rows.size());
}

QVariant StackModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const Diagram::Row& row = m_diagram.rows[index.row()];
    switch (role) {
    case Qt::DisplayRole: return row.name.isEmpty() ? row.detail : row.name;
    case Qt::AccessibleTextRole: return DiagramText::row(m_diagram, index.row());
    case Qt::ToolTipRole: {
        QString text = DiagramText::row(m_diagram, index.row());
        if (row.parameters > 0)
            text += '\n' + tr("%L1% of all parameters").arg(100.0 * row.parameters / m_diagram.parameters, 0, 'f', 1);
        return plainToolTip(text);
    }
    case Qt::SizeHintRole: return QSize(1, DiagramPainter::rowHeight);
    default: return {};
    }
}

Qt::ItemFlags StackModel::flags(const QModelIndex& index) const
{
    const bool movable = index.isValid() && m_diagram.rows[index.row()].isLayer();
    return QAbstractListModel::flags(index) | (movable ? Qt::ItemIsDragEnabled : Qt::NoItemFlags);
}

} // namespace strata
