#include "inspect/ScoresTab.h"

#include "charts/ChartCard.h"
#include "charts/LineChart.h"
#include "common/Controls.h"
#include "common/TableCard.h"
#include "common/TableCopy.h"
#include "results/ResultText.h"
#include "results/ScoreModel.h"
#include "results/TaskView.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QStandardItemModel>
#include <QToolButton>
#include <QTreeView>

namespace strata {

ScoresTab::ScoresTab(QWidget* parent)
    : QWidget(parent),
      m_rows(new QStandardItemModel(this)),
      m_table(makeTable("scores", tr("Scores"))),
      m_title(new PlainLabel(tr("By class"), PlainLabel::Role::Heading)),
      m_summary(new PlainLabel({}, PlainLabel::Role::Muted)),
      m_chartTitle(new PlainLabel({}, PlainLabel::Role::Heading)),
      m_chart(new ChartCard(m_chartTitle))
{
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
    connect(m_table, &QTreeView::activated, this, [this](const QModelIndex& index) {
        emit rowActivated(index.siblingAtColumn(0).data(scoreSortRole).toInt());
    });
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
    fillWithScores(*m_rows, table);
    m_table->sortByColumn(0, Qt::AscendingOrder);
    // Once only: a header that keeps fitting its contents measures every row at each change.
    m_table->header()->resizeSections(QHeaderView::ResizeToContents);
    m_table->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    drawCurves();
}

void ScoresTab::drawCurves()
{
    if (!m_scored)
        return;
    std::vector<int> rows;
    for (const QModelIndex& index : m_table->selectionModel()->selectedRows())
        rows.push_back(index.data(scoreSortRole).toInt());
    TitledChart curves = viewOf(m_scored->analysis.question).curves(m_scored->analysis, rows);
    m_chartTitle->setText(curves.title);
    m_chart->chart()->setAccessibleName(curves.title);
    m_chart->chart()->setAxes(curves.chart.xAxis, curves.chart.yAxis);
    m_chart->chart()->setLines(std::move(curves.chart.lines));
}

} // namespace strata
