#include "dataset/CorrectionList.h"

#include "common/Controls.h"
#include "common/TableCard.h"
#include "common/TableCopy.h"
#include "common/Theme.h"
#include "session/Correcting.h"
#include "session/Document.h"

#include <QAction>
#include <QBoxLayout>
#include <QStandardItemModel>
#include <QToolButton>
#include <QTreeView>

namespace strata {

CorrectionList::CorrectionList(Document* document, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_rows(new QStandardItemModel(this)),
      m_table(makeTable("corrections", tr("Corrections")))
{
    m_rows->setHorizontalHeaderLabels({tr("Sample"), tr("Its own label"), tr("Correction")});
    m_table->setModel(m_rows);
    m_table->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_table->setTextElideMode(Qt::ElideMiddle);
    QAction* remove = m_table->addAction(tr("Take Back"), QKeySequence::Delete, this, &CorrectionList::takeBack);
    remove->setShortcutContext(Qt::WidgetShortcut);
    auto* tools = new QHBoxLayout;
    tools->addWidget(
        new PlainLabel(tr("New runs train with these. Your files stay as they are."), PlainLabel::Role::Muted), 1);
    tools->addWidget(buttonFor(remove));
    tools->addWidget(copyButton(m_table));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(spacing::wide, spacing::normal, spacing::wide, spacing::normal);
    layout->addLayout(tools);
    layout->addWidget(m_table, 1);
    connect(document, &Document::changed, this, &CorrectionList::list);
}

void CorrectionList::showEvent(QShowEvent*)
{
    list();
}

void CorrectionList::list()
{
    m_rows->setRowCount(0);
    if (!isVisible())
        return;
    for (const Correction& correction : m_document->experiment().data.corrections) {
        m_rows->appendRow({new QStandardItem(QString::fromStdString(correction.sample)),
                           new QStandardItem(QString::fromStdString(correction.was)),
                           new QStandardItem(describeCorrection(correction))});
    }
    fitColumns(m_table);
}

void CorrectionList::takeBack()
{
    Experiment experiment = m_document->experiment();
    Corrections& corrections = experiment.data.corrections;
    for (int row = m_rows->rowCount() - 1; row >= 0; --row) {
        if (m_table->selectionModel()->isRowSelected(row))
            corrections.erase(corrections.begin() + row);
    }
    m_document->edit(tr("Take Corrections Back"), std::move(experiment));
}

} // namespace strata
