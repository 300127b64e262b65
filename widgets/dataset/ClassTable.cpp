#include "dataset/ClassTable.h"

#include "common/Controls.h"
#include "common/TableCopy.h"
#include "common/Theme.h"
#include "core/Text.h"
#include "dataset/OpenData.h"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>

#include <algorithm>

namespace strata {

namespace {

/// A count's share of the largest in its split.
constexpr int shareRole = Qt::UserRole;
constexpr int countWidth = 84;

class BarDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        QStyledItemDelegate::paint(painter, option, index);
        const double share = index.data(shareRole).toDouble();
        const double length = std::max(2.0, share * (option.rect.width() - countWidth - spacing::wide));
        if (share <= 0)
            return;
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(Qt::NoPen);
        painter->setBrush(Theme::seriesColour(index.column() - 1));
        painter->drawRoundedRect(QRectF(option.rect.left() + spacing::section, option.rect.center().y() - 3, length, 8),
                                 3, 3);
        painter->restore();
    }
};

} // namespace

/// The first row is the whole split.
class ClassTable::Counts : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void set(const OpenData& opened)
    {
        beginResetModel();
        m_known = opened.dataset.has_value();
        const bool countsClasses = m_known && !opened.dataset->task().type->takes(LabelKind::Masks);
        m_classes = countsClasses ? opened.dataset->resolved().classes : std::vector<std::string>();
        for (std::size_t at = 0; m_known && at < allSplits.size(); ++at) {
            std::vector<std::int64_t> counts = opened.classCounts[at];
            counts.resize(m_classes.size());
            m_splits[at] = {.size = opened.dataset->split(allSplits[at]).size(),
                            .largest = counts.empty() ? 0 : std::ranges::max(counts),
                            .counts = counts};
        }
        endResetModel();
    }

    int rowCount(const QModelIndex& parent) const override
    {
        return parent.isValid() || !m_known ? 0 : 1 + static_cast<int>(m_classes.size());
    }

    int columnCount(const QModelIndex& parent) const override
    {
        return parent.isValid() ? 0 : 1 + static_cast<int>(allSplits.size());
    }

    QVariant data(const QModelIndex& index, int role) const override
    {
        if (!index.isValid())
            return {};
        if (role == Qt::FontRole) {
            QFont font = Theme::numberFont();
            font.setWeight(index.row() == 0 ? QFont::DemiBold : QFont::Normal);
            return font;
        }
        if (index.column() > 0)
            return countData(m_splits[index.column() - 1], index.row() - 1, role);
        const QString name =
            index.row() == 0 ? ClassTable::tr("All samples") : QString::fromStdString(m_classes[index.row() - 1]);
        if (role == Qt::ToolTipRole)
            return plainToolTip(name);
        return role == Qt::DisplayRole ? name : QVariant();
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override
    {
        const QStringList titles{ClassTable::tr("Class"), ClassTable::tr("Training"), ClassTable::tr("Validation"),
                                 ClassTable::tr("Test")};
        if (role == Qt::TextAlignmentRole)
            return static_cast<int>((section == 0 ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
        return orientation == Qt::Horizontal && role == Qt::DisplayRole ? titles.value(section) : QVariant();
    }

private:
    struct SplitCounts {
        std::int64_t size = 0;
        std::int64_t largest = 0;
        std::vector<std::int64_t> counts;
    };

    static QVariant countData(const SplitCounts& split, int label, int role)
    {
        const std::int64_t count = label < 0 ? split.size : split.counts[label];
        switch (role) {
        case Qt::DisplayRole: return split.size == 0 ? QStringLiteral("–") : QString::fromStdString(formatCount(count));
        case Qt::TextAlignmentRole: return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
        case Qt::ForegroundRole: return count == 0 && split.size > 0 ? Theme::colours().warning : QVariant();
        case shareRole:
            return label < 0 || count == 0 ? 0.0 : static_cast<double>(count) / static_cast<double>(split.largest);
        default: return {};
        }
    }

    bool m_known = false;
    std::vector<std::string> m_classes;
    std::array<SplitCounts, allSplits.size()> m_splits;
};

ClassTable::ClassTable(QWidget* parent) : QTreeView(parent), m_counts(new Counts(this))
{
    setModel(m_counts);
    setItemDelegate(new BarDelegate(this));
    setAccessibleName(tr("Samples by class and split"));
    setProperty("role", "flat");
    setStyleSheet("QTreeView { margin: 0 6px; } QTreeView::item { border: none; padding: 4px 5px; }");
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    header()->setSectionResizeMode(QHeaderView::Stretch);
    addCopyActions(this);
}

void ClassTable::setCounts(const OpenData& opened)
{
    m_counts->set(opened);
}

} // namespace strata
