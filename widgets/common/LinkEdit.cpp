#include "common/LinkEdit.h"

#include "common/Controls.h"
#include "common/Theme.h"

#include <QAbstractItemView>
#include <QBoxLayout>
#include <QComboBox>
#include <QStylePainter>
#include <QStyledItemDelegate>

#include <algorithm>

namespace strata {

namespace {

constexpr int sourceShapeRole = Qt::UserRole + 1;

/// Shows a source's shape to the right of its path.
class SourceDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const QString words = index.data().toString() + index.data(sourceShapeRole).toString();
        return {option.fontMetrics.horizontalAdvance(words) + 2 * spacing::section, option.fontMetrics.height() + 8};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const Colours& colours = Theme::colours();
        const QString shape = index.data(sourceShapeRole).toString();
        const QRect box = option.rect.adjusted(spacing::normal, 0, -spacing::normal, 0);
        const int room = box.width() - option.fontMetrics.horizontalAdvance(shape) - spacing::normal;
        painter->save();
        if (option.state & QStyle::State_Selected)
            painter->fillRect(option.rect, colours.selection);
        painter->setPen(colours.mutedText);
        painter->drawText(box, Qt::AlignRight | Qt::AlignVCenter, shape);
        painter->setPen(index.row() == 0 ? colours.mutedText : colours.text);
        painter->drawText(box, Qt::AlignVCenter,
                          option.fontMetrics.elidedText(index.data().toString(), Qt::ElideMiddle, room));
        painter->restore();
    }
};

/// Paths are often longer than the field, so it shortens its own and opens as wide as they need.
class SourceList : public QComboBox {
public:
    SourceList()
    {
        setItemDelegate(new SourceDelegate(this));
        setFocusPolicy(Qt::StrongFocus);
        setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
        setMinimumContentsLength(4);
        setMaxVisibleItems(16);
    }

    void showPopup() override
    {
        constexpr int widest = 480;
        view()->setMinimumWidth(std::min(view()->sizeHintForColumn(0) + spacing::wide, widest));
        QComboBox::showPopup();
    }

protected:
    void paintEvent(QPaintEvent*) override
    {
        QStylePainter painter(this);
        QStyleOptionComboBox option;
        initStyleOption(&option);
        painter.drawComplexControl(QStyle::CC_ComboBox, option);
        const QRect box = style()->subControlRect(QStyle::CC_ComboBox, &option, QStyle::SC_ComboBoxEditField, this);
        painter.setPen(currentIndex() == 0 ? Theme::colours().mutedText : Theme::colours().text);
        painter.drawText(box, Qt::AlignVCenter, fontMetrics().elidedText(currentText(), Qt::ElideMiddle, box.width()));
    }
};

} // namespace

LinkEdit::LinkEdit(const Setting& setting, QWidget* parent) : ValueEdit(setting, parent)
{
    static_cast<QBoxLayout*>(layout())->setDirection(QBoxLayout::TopToBottom);
    addList();
}

void LinkEdit::setLinkChoices(const LinkChoices& choices)
{
    if (std::exchange(m_choices, choices) != choices)
        display();
}

std::vector<std::string> LinkEdit::paths() const
{
    if (const auto* one = std::get_if<std::string>(&value()))
        return {*one};
    const auto* several = std::get_if<std::vector<std::string>>(&value());
    return several ? *several : std::vector<std::string>();
}

void LinkEdit::display()
{
    const std::vector<std::string> linked = paths();
    const bool takesSeveral = setting().kind == SettingKind::Links;
    const std::size_t shown = takesSeveral ? linked.size() + 1 : 1;
    while (m_lists.size() < shown)
        addList();
    for (std::size_t index = 0; index < m_lists.size(); ++index) {
        const bool isSet = index < linked.size();
        const QString none = isSet ? tr("leave out") : tr("add a layer…");
        fillList(*m_lists[index], takesSeveral ? none : m_choices.unset,
                 isSet ? QString::fromStdString(linked[index]) : QString());
        m_lists[index]->setVisible(index < shown);
    }
}

void LinkEdit::addList()
{
    auto* list = new SourceList;
    add(list, 0);
    list->setAccessibleName(control()->accessibleName());
    if (!m_lists.empty())
        setTabOrder(m_lists.back(), list);
    connect(list, &QComboBox::activated, this, [this, index = m_lists.size()] { choose(index); });
    m_lists.push_back(list);
}

void LinkEdit::fillList(QComboBox& list, const QString& none, const QString& path) const
{
    list.clear();
    list.addItem(none, QString());
    for (const LinkChoices::Source& source : m_choices.sources) {
        list.addItem(source.path, source.path);
        list.setItemData(list.count() - 1, source.shape, sourceShapeRole);
    }
    // A file may name a layer that is missing, or an earlier copy of a repeated block.
    if (!path.isEmpty() && list.findData(path) < 0)
        list.insertItem(1, path, path);
    list.setCurrentIndex(path.isEmpty() ? 0 : list.findData(path));
    list.setToolTip(plainToolTip((path + "  " + list.currentData(sourceShapeRole).toString()).trimmed()));
}

void LinkEdit::choose(std::size_t index)
{
    std::vector<std::string> linked = paths();
    linked.resize(std::max(linked.size(), index + 1));
    linked[index] = m_lists[index]->currentData().toString().toStdString();
    std::erase(linked, "");
    if (linked.empty())
        accept({});
    else
        accept(setting().kind == SettingKind::Links ? Value(linked) : Value(linked.front()));
    display();
}

} // namespace strata
