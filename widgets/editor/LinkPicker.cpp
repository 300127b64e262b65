#include "editor/LinkPicker.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "diagram/DiagramText.h"
#include "editor/LinkOffers.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QTreeWidget>

namespace strata {

LinkPicker::LinkPicker(const Diagram& diagram, int row, QWidget* parent)
    : QFrame(parent, Qt::Popup), m_search(new QLineEdit), m_list(new QTreeWidget)
{
    const Diagram::Row& own = diagram.rows[row];
    // A merge most likely wants an earlier layer, and any other layer a later one.
    const bool looksBack = own.kind == Diagram::Kind::Layer && !own.merge.isEmpty();
    for (int other = 0; other < std::ssize(diagram.rows); ++other) {
        if (!canJoin(diagram, std::min(row, other), std::max(row, other)))
            continue;
        const Diagram::Row& end = diagram.rows[other];
        const QString path = end.kind == Diagram::Kind::Merge ? tr("end of %1").arg(end.path) : end.path;
        m_candidates.push_back({other, path, DiagramText::shape(end.shape)});
        if (other < row || (!looksBack && m_likeliest <= row))
            m_likeliest = other;
    }

    setAttribute(Qt::WA_DeleteOnClose);
    setProperty("role", "popup");
    const QString title = tr("Link %1 with").arg(own.path);
    setAccessibleName(title);
    m_search->setPlaceholderText(tr("Type a name, or use ↑ and ↓"));
    m_search->setAccessibleName(title);
    m_search->addAction(icon("search", &Colours::mutedText), QLineEdit::LeadingPosition);
    m_search->installEventFilter(this);
    m_list->setAccessibleName(tr("Layers to link with"));
    m_list->setProperty("role", "table");
    m_list->setFocusPolicy(Qt::NoFocus);
    m_list->setColumnCount(2);
    m_list->setHeaderHidden(true);
    m_list->setRootIsDecorated(false);
    m_list->setUniformRowHeights(true);
    m_list->header()->setStretchLastSection(false);
    m_list->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    m_list->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(spacing::normal, spacing::normal, spacing::normal, spacing::normal);
    layout->addWidget(new PlainLabel(title, PlainLabel::Role::Heading));
    layout->addWidget(m_search);
    layout->addWidget(m_list);
    setFixedSize(290, 340);

    connect(m_search, &QLineEdit::textChanged, this, &LinkPicker::fill);
    connect(m_list, &QTreeWidget::itemClicked, this, &LinkPicker::choose);
    connect(m_list, &QTreeWidget::currentItemChanged, this, [this](const QTreeWidgetItem* item) {
        if (item)
            emit pointed(item->data(0, Qt::UserRole).toInt());
    });
}

void LinkPicker::popUp(const QPoint& corner)
{
    move(corner - QPoint(width(), 0));
    show();
    m_search->setFocus();
    fill();
}

void LinkPicker::fill()
{
    const QString search = m_search->text().trimmed();
    m_list->clear();
    QTreeWidgetItem* best = nullptr;
    for (const Candidate& candidate : m_candidates) {
        if (!candidate.path.contains(search, Qt::CaseInsensitive) && !candidate.shape.startsWith(search))
            continue;
        auto* item = new QTreeWidgetItem(m_list, {candidate.path, candidate.shape});
        item->setData(0, Qt::UserRole, candidate.row);
        item->setForeground(1, Theme::colours().mutedText);
        item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
        if (!best || (search.isEmpty() ? candidate.row == m_likeliest : candidate.path == search))
            best = item;
    }
    m_list->setCurrentItem(best);
    m_list->scrollToItem(best, QAbstractItemView::PositionAtCenter);
}

void LinkPicker::choose()
{
    if (!m_list->currentItem())
        return;
    const int row = m_list->currentItem()->data(0, Qt::UserRole).toInt();
    close();
    emit chosen(row);
}

bool LinkPicker::eventFilter(QObject* watched, QEvent* event)
{
    if (event->type() != QEvent::KeyPress)
        return QFrame::eventFilter(watched, event);
    switch (static_cast<QKeyEvent*>(event)->key()) {
    case Qt::Key_Return:
    case Qt::Key_Enter: choose(); return true;
    case Qt::Key_Up:
    case Qt::Key_Down:
    case Qt::Key_PageUp:
    case Qt::Key_PageDown: QCoreApplication::sendEvent(m_list, event); return true;
    default: return false;
    }
}

void LinkPicker::hideEvent(QHideEvent* /*event*/)
{
    emit closed();
}

} // namespace strata
