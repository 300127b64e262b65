#include "inspect/FoldsTab.h"

#include "common/Controls.h"
#include "common/TableCard.h"
#include "common/TableCopy.h"
#include "common/Theme.h"
#include "evaluation/CrossValidation.h"
#include "results/ScoreModel.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QStandardItemModel>
#include <QToolButton>
#include <QTreeView>

namespace strata {

FoldsTab::FoldsTab(QWidget* parent)
    : QFrame(parent),
      m_rows(new QStandardItemModel(this)),
      m_table(makeTable("folds", tr("Cross-validation"))),
      m_method(new PlainLabel({}, PlainLabel::Role::Muted))
{
    m_table->setModel(m_rows);
    m_table->header()->setStretchLastSection(false);
    m_table->header()->setMinimumSectionSize(90);
    m_method->setWordWrap(true);
    m_method->setContentsMargins(spacing::normal, spacing::normal, spacing::normal, spacing::normal);
    QHBoxLayout* header = layOutCard(this, m_table);
    header->addWidget(new PlainLabel(tr("On the held-out samples"), PlainLabel::Role::Heading));
    header->addStretch();
    header->addWidget(copyButton(m_table));
    layout()->addWidget(m_method);
}

void FoldsTab::setResults(const CrossValidation& results)
{
    fillWithScores(*m_rows, ResultText::foldTable(results));
    m_table->header()->resizeSections(QHeaderView::ResizeToContents);
    m_method->setText(QString::fromStdString(results.describe()));
}

} // namespace strata
