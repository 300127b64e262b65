#include "inspect/ScoresTab.h"

#include "charts/ChartCard.h"
#include "charts/LineChart.h"
#include "common/Controls.h"
#include "common/TableCard.h"
#include "common/TableCopy.h"
#include "common/Theme.h"
#include "results/ResultText.h"
#include "results/TaskView.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QStandardItemModel>
#include <QToolButton>
#include <QTreeView>

namespace strata {
namespace {

/// A cell's value, or in the first column the number of its row.
constexpr int sortRole = Qt::UserRole;

QStandardItem* numberItem(const ScoreTable::Cell& cell)
{
    auto* item = new QStandardItem(cell.text);
    item->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
    item->setFont(Theme::numberFont());
    item->setData(cell.value.value_or(-Extremes::none), sortRole);
    if (cell.value)
        item->setData(*cell.value, exactValueRole);
    return item;
}

} // namespace

ScoresTab::ScoresTab(QWidget* parent)
    : QWidget(parent),
      m_rows(new QStandardItemModel(this)),
      m_table(makeTable("scores", tr("Scores"))),
      m_title(new PlainLabel(tr("By class"), PlainLabel::Role::Heading)),
      m_summary(new PlainLabel({}, PlainLabel::Role::Muted)),
      m_chartTitle(new PlainLabel({}, PlainLabel::Role::Heading)),
      m_chart(new ChartCard(m_chartTitle))
{
    m_rows->setSortRole(sortRole);
    m_table->setModel(m_rows);
    m_table->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_table->setSortingEnabled(true);
    m_table->setToolTip(tr("Select rows to draw their curves. Double-click one to see its samples."));
    m_table->header()->setStretchLastSection(false);
    m_chart->chart()->setObjectName("curves");

    auto* card = new QFrame;
    QHBoxLayout* header = layOutCard(card, m_table);
    header->addWidget(m_title);
    header->addStretch();
    header->addWidget(m_summary);
    header->addWidget(copyButton(m_table));

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(spacing::normal);
    card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_chart->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    layout->addWidget(card, 5);
    layout->addWidget(m_chart, 4);

    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this, &ScoresTab::drawCurves);
    connect(m_table, &QTreeView::activated, this,
            [this](const QModelIndex& index) { emit rowActivated(index.siblingAtColumn(0).data(sortRole).toInt()); });
}

QString ScoresTab::title() const
{
    return m_title->text();
}

void ScoresTab::setScored(std::shared_ptr<const ScoredSplit> scored)
{
    m_rows->clear();
    m_chart->chart()->clear();
    m_scored = std::move(scored);
    if (!m_scored)
        return;
    const ScoreTable table = viewOf(m_scored->analysis.question).table(m_scored->analysis);
    m_title->setText(table.title);
    m_summary->setText(table.summary);
    m_rows->setHorizontalHeaderLabels(table.header);
    for (const std::vector<ScoreTable::Cell>& row : table.rows) {
        QList items{new QStandardItem(row.front().text)};
        items.front()->setData(m_rows->rowCount(), sortRole);
        std::transform(row.begin() + 1, row.end(), std::back_inserter(items), numberItem);
        m_rows->appendRow(items);
    }
    m_table->sortByColumn(0, Qt::AscendingOrder);
    m_table->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_table->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    for (int column = 1; column < m_rows->columnCount(); ++column)
        m_rows->horizontalHeaderItem(column)->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
    drawCurves();
}

void ScoresTab::drawCurves()
{
    if (!m_scored)
        return;
    std::vector<int> rows;
    for (const QModelIndex& index : m_table->selectionModel()->selectedRows())
        rows.push_back(index.data(sortRole).toInt());
    TitledChart curves = viewOf(m_scored->analysis.question).curves(m_scored->analysis, rows);
    m_chartTitle->setText(curves.title);
    m_chart->chart()->setAccessibleName(curves.title);
    m_chart->chart()->setAxes(curves.chart.xAxis, curves.chart.yAxis);
    m_chart->chart()->setLines(std::move(curves.chart.lines));
}

} // namespace strata
