#include "results/ScoreModel.h"

#include "common/TableCopy.h"
#include "common/Theme.h"

#include <QStandardItemModel>

namespace strata {
namespace {

QStandardItem* numberItem(const ScoreTable::Cell& cell)
{
    auto* item = new QStandardItem(cell.text);
    item->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
    item->setFont(Theme::numberFont());
    item->setData(cell.value.value_or(-Extremes::none), scoreSortRole);
    if (cell.value)
        item->setData(*cell.value, exactValueRole);
    return item;
}

} // namespace

void fillWithScores(QStandardItemModel& model, const ScoreTable& table)
{
    model.clear();
    model.setSortRole(scoreSortRole);
    model.setHorizontalHeaderLabels(table.header);
    for (const std::vector<ScoreTable::Cell>& row : table.rows) {
        QList items{new QStandardItem(row.front().text)};
        items.front()->setData(model.rowCount(), scoreSortRole);
        std::transform(row.begin() + 1, row.end(), std::back_inserter(items), numberItem);
        model.appendRow(items);
    }
    for (int column = 1; column < model.columnCount(); ++column)
        model.horizontalHeaderItem(column)->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
}

} // namespace strata
