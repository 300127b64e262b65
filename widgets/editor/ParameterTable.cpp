#include "editor/ParameterTable.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "common/TableCopy.h"
#include "core/Text.h"
#include "editor/ParameterModel.h"
#include "editor/StartingWeights.h"
#include "session/Document.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QSortFilterProxyModel>
#include <QToolButton>
#include <QTreeView>

#include <algorithm>

namespace strata {

namespace {

class TensorFilter : public QSortFilterProxyModel {
public:
    using QSortFilterProxyModel::QSortFilterProxyModel;

    void setWords(const QString& words)
    {
        m_words = words.split(' ', Qt::SkipEmptyParts);
        invalidateFilter();
    }

protected:
    /// Each word must be somewhere in the row, but not in the live numbers, which would make rows come and go.
    bool filterAcceptsRow(int row, const QModelIndex&) const override
    {
        QString text;
        for (int column = 0; column < ParameterModel::Mean && !m_words.isEmpty(); ++column)
            text += sourceModel()->index(row, column).data().toString() + ' ';
        return std::ranges::all_of(m_words,
                                   [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
    }

    bool lessThan(const QModelIndex& left, const QModelIndex& right) const override
    {
        if (left.column() != ParameterModel::Dimensions)
            return QSortFilterProxyModel::lessThan(left, right);
        return lessThan(left.siblingAtColumn(ParameterModel::Count), right.siblingAtColumn(ParameterModel::Count));
    }

private:
    QStringList m_words;
};

/// A name must not turn into a formula, or into more cells, when it is pasted into a spreadsheet.
QString cellText(const QVariant& value)
{
    const QString text = value.toString().simplified();
    const bool isText = value.typeId() == QMetaType::QString;
    return isText && !text.isEmpty() && QStringView(u"=+-@\"").contains(text.front()) ? '\'' + text : text;
}

} // namespace

ParameterTable::ParameterTable(const Document* document, const StartingWeights* start, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_start(start),
      m_model(new ParameterModel(this)),
      m_sorted(new TensorFilter(this)),
      m_view(new QTreeView),
      m_sum(new PlainLabel({}, PlainLabel::Role::Muted))
{
    m_sorted->setSourceModel(m_model);
    m_sorted->setSortRole(ParameterModel::valueRole);
    m_view->setModel(m_sorted);
    m_view->setAccessibleName(tr("Tensors"));
    m_view->setProperty("role", "flat");
    m_view->setStyleSheet("QTreeView { margin: 0 6px; } QTreeView::item { border: none; padding: 4px 5px; }");
    m_view->setRootIsDecorated(false);
    m_view->setUniformRowHeights(true);
    m_view->setAllColumnsShowFocus(true);
    m_view->setTextElideMode(Qt::ElideMiddle);
    m_view->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_view->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    m_view->header()->setSortIndicator(-1, Qt::AscendingOrder);
    m_view->header()->setSortIndicatorClearable(true);
    m_view->header()->setStretchLastSection(false);
    m_view->setSortingEnabled(true);
    m_view->installEventFilter(this);

    auto* filter = new QLineEdit;
    filter->setObjectName("filter");
    filter->setPlaceholderText(tr("Filter by name or kind"));
    filter->setAccessibleName(tr("Filter tensors"));
    filter->setClearButtonEnabled(true);
    filter->addAction(icon("search", &Colours::mutedText), QLineEdit::LeadingPosition);
    m_view->addAction(tr("Copy the &Selected Rows, or All"), this, &ParameterTable::copy)->setObjectName("copyRows");
    m_sum->setObjectName("sum");

    auto* tools = new QHBoxLayout;
    tools->setContentsMargins(spacing::wide, spacing::normal, spacing::wide, spacing::tight);
    tools->setSpacing(spacing::normal);
    tools->addWidget(filter, 1);
    tools->addWidget(m_sum);
    tools->addWidget(copyButton(m_view));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(tools);
    layout->addWidget(m_view);

    connect(filter, &QLineEdit::textChanged, this, [this](const QString& words) {
        static_cast<TensorFilter*>(m_sorted)->setWords(words);
        showSum();
    });
    connect(m_view, &QTreeView::activated, this, [this](const QModelIndex& index) {
        if (const auto owner = m_model->owner(m_sorted->mapToSource(index).row()))
            emit layerChosen(*owner);
    });
    connect(document, &Document::changed, this, &ParameterTable::refresh);
    connect(start, &StartingWeights::arrived, this, &ParameterTable::refresh);
    setStatistics({});
}

void ParameterTable::setStatistics(const std::vector<TensorStatistics>& statistics)
{
    m_model->setStatistics(statistics);
    if (m_view->isColumnHidden(ParameterModel::Mean) == statistics.empty())
        return;
    for (int column = ParameterModel::Mean; column < ParameterModel::ColumnCount; ++column)
        m_view->setColumnHidden(column, statistics.empty());
    fitColumns();
}

void ParameterTable::showEvent(QShowEvent*)
{
    refresh();
}

bool ParameterTable::eventFilter(QObject* watched, QEvent* event)
{
    if (event->type() == QEvent::Resize)
        fitColumns();
    if (event->type() != QEvent::KeyPress || !static_cast<QKeyEvent*>(event)->matches(QKeySequence::Copy))
        return QWidget::eventFilter(watched, event);
    copy();
    return true;
}

void ParameterTable::refresh()
{
    if (!isVisible())
        return;
    const auto match = m_start->match();
    m_model->setPlan(m_document->plan(), match ? &*match : nullptr, m_start->shapes());
    m_view->setColumnHidden(ParameterModel::Start, !match);
    fitColumns();
    showSum();
}

void ParameterTable::fitColumns()
{
    // The longest text stands for the widest: measuring every cell of a deep network would hold up typing.
    const auto needed = [this](int column) {
        QString longest = column >= ParameterModel::Mean ? "-0.00e+00" : "";
        for (int row = 0; row < m_model->rowCount() && column < ParameterModel::Mean; ++row)
            longest = std::ranges::max(longest, m_model->index(row, column).data().toString(), {}, &QString::size);
        const QString title = m_model->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString();
        return std::max(QFontMetrics(Theme::numberFont()).horizontalAdvance(longest),
                        fontMetrics().horizontalAdvance(title)) +
               22;
    };
    int rest = m_view->contentsRect().width() - style()->pixelMetric(QStyle::PM_ScrollBarExtent);
    for (int column = ParameterModel::Dimensions; column < ParameterModel::ColumnCount; ++column) {
        if (!m_view->isColumnHidden(column))
            m_view->setColumnWidth(column, needed(column));
        rest -= m_view->columnWidth(column);
    }
    m_view->setColumnWidth(ParameterModel::Name, std::max(rest, std::min(needed(ParameterModel::Name), 240)));
}

void ParameterTable::showSum()
{
    std::int64_t tensors = 0;
    std::int64_t values = 0;
    for (int row = 0; row < m_sorted->rowCount(); ++row) {
        const QModelIndex index = m_sorted->mapToSource(m_sorted->index(row, ParameterModel::Count));
        if (m_model->owner(index.row())) {
            ++tensors;
            values += index.data(ParameterModel::valueRole).toLongLong();
        }
    }
    const QString total = QString::fromStdString(formatCount(values));
    m_sum->setText(tensors == 1 ? tr("1 tensor, %1 values").arg(total)
                                : tr("%1 tensors, %2 values").arg(QString::fromStdString(formatCount(tensors)), total));
}

void ParameterTable::copy()
{
    const QItemSelectionModel* selection = m_view->selectionModel();
    QString text;
    for (int row = -1; row < m_sorted->rowCount(); ++row) {
        if (row >= 0 && selection->hasSelection() && !selection->rowIntersectsSelection(row))
            continue;
        QStringList cells;
        for (int column = 0; column < ParameterModel::ColumnCount; ++column) {
            if (!m_view->isColumnHidden(column))
                cells << cellText(row < 0 ? m_sorted->headerData(column, Qt::Horizontal)
                                          : m_sorted->index(row, column).data(ParameterModel::valueRole));
        }
        text += cells.join('\t') + '\n';
    }
    QGuiApplication::clipboard()->setText(text);
}

} // namespace strata
