#include "common/TableCard.h"

#include "common/Theme.h"

#include <QAction>
#include <QBoxLayout>
#include <QHeaderView>
#include <QToolButton>
#include <QTreeView>

namespace strata {
namespace {

constexpr int widestColumn = 340;
constexpr int rowsMeasured = 60;

} // namespace

QTreeView* makeTable(const char* name, const QString& accessibleName)
{
    auto* table = new QTreeView;
    table->setObjectName(name);
    table->setAccessibleName(accessibleName);
    table->setProperty("role", "table");
    table->setRootIsDecorated(false);
    table->setUniformRowHeights(true);
    table->setAllColumnsShowFocus(true);
    table->setTextElideMode(Qt::ElideMiddle);
    table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    table->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table->header()->setResizeContentsPrecision(rowsMeasured);
    return table;
}

void fitColumns(QTreeView* table)
{
    for (int column = 0; column < table->header()->count(); ++column) {
        table->resizeColumnToContents(column);
        if (column + 1 < table->header()->count())
            table->setColumnWidth(column, std::min(table->columnWidth(column) + spacing::tight, widestColumn));
    }
}

QHBoxLayout* layOutCard(QFrame* card, QWidget* body)
{
    card->setProperty("role", "card");
    auto* header = new QHBoxLayout;
    header->setContentsMargins(spacing::normal, spacing::tight / 2, 0, spacing::tight / 2);
    header->setSpacing(spacing::tight);
    auto* layout = new QVBoxLayout(card);
    layout->setContentsMargins(spacing::tight, spacing::tight, spacing::tight, spacing::tight);
    layout->setSpacing(0);
    layout->addLayout(header);
    layout->addWidget(body, 1);
    return header;
}

QToolButton* buttonFor(QAction* action)
{
    if (!action->shortcut().isEmpty())
        action->setToolTip(
            QString("%1 (%2)").arg(action->toolTip(), action->shortcut().toString(QKeySequence::NativeText)));
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    return button;
}

} // namespace strata
