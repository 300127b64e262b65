#include "monitor/MessageList.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "monitor/MessageText.h"
#include "session/FieldNames.h"

#include <QBoxLayout>
#include <QListWidget>
#include <QScrollBar>
#include <QStyledItemDelegate>

namespace strata {
namespace {

QIcon iconOf(RunMessage::Level level)
{
    switch (level) {
    case RunMessage::Level::Note: return icon("note", &Colours::mutedText);
    case RunMessage::Level::Warning: return icon("warning", &Colours::warning);
    case RunMessage::Level::Error: break;
    }
    return icon("error", &Colours::error);
}

/// Gives each message the height of all its lines. Qt's own estimate takes no account of the icon beside them.
class WrappingDelegate : public QStyledItemDelegate {
public:
    explicit WrappingDelegate(QListView* view) : QStyledItemDelegate(view), m_view(view) {}

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const int width = m_view->viewport()->width() - 2 * m_view->spacing();
        const QRect room(0, 0, width - m_view->iconSize().width() - spacing::section, 0);
        const QRect text = option.fontMetrics.boundingRect(room, Qt::TextWordWrap, index.data().toString());
        return {width, text.height() + spacing::tight};
    }

private:
    QListView* m_view;
};

} // namespace

MessageList::MessageList(QWidget* parent) : QFrame(parent), m_list(new QListWidget)
{
    setProperty("role", "card");
    m_list->setObjectName("messages");
    m_list->setProperty("role", "flat");
    m_list->setAccessibleName(tr("The run's messages"));
    m_list->setItemDelegate(new WrappingDelegate(m_list));
    m_list->setWordWrap(true);
    m_list->setSpacing(2);
    m_list->setIconSize({16, 16});
    m_list->setResizeMode(QListView::Adjust);
    m_list->setLayoutMode(QListView::Batched);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    const auto choose = [this](const QModelIndex& index) { emit chosen(index.row()); };
    connect(m_list, &QListView::clicked, this, choose);
    connect(m_list, &QListView::activated, this, choose);

    auto* heading = new PlainLabel(tr("Messages"), PlainLabel::Role::Heading);
    heading->setContentsMargins(spacing::tight, 0, 0, 0);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(spacing::normal, spacing::normal, spacing::tight, spacing::tight);
    layout->setSpacing(spacing::tight);
    layout->addWidget(heading);
    layout->addWidget(m_list);
}

void MessageList::clear()
{
    m_list->clear();
}

void MessageList::catchUp(const std::vector<RunMessage>& messages)
{
    const std::size_t shown = m_list->count();
    const QScrollBar* bar = m_list->verticalScrollBar();
    // Someone who has scrolled to the middle is reading.
    const bool following = shown > 0 && (bar->value() == 0 || bar->value() == bar->maximum());
    for (std::size_t at = shown; at < messages.size(); ++at) {
        const RunMessage& message = messages[at];
        auto* item = new QListWidgetItem(iconOf(message.level), MessageText::line(message), m_list);
        if (message.isFinding())
            item->setToolTip(
                plainToolTip(withFieldNames(QString::fromStdString(message.evidence + "\n\n" + message.advice))));
        for (std::size_t earlier = 0; earlier < at && message.topic.starts_with(withdrawnPrefix); ++earlier) {
            QFont struck = m_list->font();
            struck.setStrikeOut(true);
            if (isWithdrawn(messages[earlier], {&message, 1}))
                m_list->item(static_cast<int>(earlier))->setFont(struck);
        }
    }
    if (following && shown < messages.size())
        m_list->scrollToBottom();
}

} // namespace strata
