#include "compare/RunsTab.h"

#include "common/Controls.h"
#include "common/Theme.h"
#include "compare/CurvesCard.h"
#include "compare/RunTable.h"
#include "compare/RunTableModel.h"
#include "compare/TradeoffCard.h"
#include "session/RunSession.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QSplitter>

namespace strata {

RunsTab::RunsTab(RunSession* session, QWidget* parent)
    : QStackedWidget(parent), m_model(new RunTableModel(session->list(), this)), m_table(new RunTable(m_model, session))
{
    setObjectName("runsTab");
    auto* empty = new EmptyState("chart", tr("No runs to compare yet"),
                                 tr("Train a few variants, or let a sweep train them for you."));
    connect(empty->addButton(tr("Make a Sweep")), &QPushButton::clicked, this, &RunsTab::sweepRequested);

    auto* notice = new Notice;
    notice->setDismissible(true);
    auto* curves = new CurvesCard;
    auto* tradeoff = new TradeoffCard;
    auto* charts = new QWidget;
    auto* row = new QHBoxLayout(charts);
    row->setContentsMargins({});
    row->setSpacing(spacing::normal);
    row->addWidget(curves, 11);
    row->addWidget(tradeoff, 9);

    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->setStyleSheet(QString("QSplitter::handle { background: none; height: %1px; }").arg(spacing::normal));
    splitter->addWidget(charts);
    splitter->addWidget(m_table);
    splitter->setSizes({5400, 4600});

    auto* content = new QWidget;
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(spacing::wide, spacing::normal, spacing::wide, spacing::normal);
    column->setSpacing(spacing::normal);
    column->addWidget(notice);
    column->addWidget(splitter, 1);
    addWidget(content);
    addWidget(empty);

    const auto complain = [notice](const QString& message) { notice->showMessage(Notice::Kind::Error, message); };
    connect(m_model, &RunTableModel::failed, notice, complain);
    connect(m_table, &RunTable::failed, notice, complain);
    connect(curves, &CurvesCard::failed, notice, complain);
    connect(m_model, &RunTableModel::groupsChanged, curves, [this, curves, tradeoff] {
        curves->setGroups(m_model->groups());
        tradeoff->setGroups(m_model->groups());
    });
    connect(m_model, &RunTableModel::rebuilt, this, [this] { setCurrentIndex(m_model->runCount() > 0 ? 0 : 1); });
}

void RunsTab::drawOnly(const std::vector<std::filesystem::path>& runs)
{
    m_table->clearFilter();
    m_model->setTicked(runs);
}

void RunsTab::showEvent(QShowEvent*)
{
    m_model->setAwake(true);
}

void RunsTab::hideEvent(QHideEvent*)
{
    m_model->setAwake(false);
}

} // namespace strata
