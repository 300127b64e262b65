#include "editor/StackView.h"

#include "common/Theme.h"
#include "editor/LayerDrop.h"
#include "editor/LayerPalette.h"
#include "editor/LinkGesture.h"
#include "editor/StackModel.h"
#include "editor/StartingWeights.h"
#include "session/Document.h"

#include <QDrag>
#include <QMimeData>
#include <QPaintEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>

#include <algorithm>

namespace strata {

namespace {

using Kind = Diagram::Kind;
using Row = Diagram::Row;

constexpr auto selectionMimeType = "application/x-strata-selection";
constexpr int rowHeight = DiagramPainter::rowHeight;

/// The first row of a layer, or of the input. -1 if it is not shown.
int rowOf(const Diagram& diagram, const LayerAddress& address)
{
    const auto row = std::ranges::find_if(diagram.rows, [&](const Row& one) {
        return one.address == address && (one.isLayer() || one.kind == Kind::Input);
    });
    return row == diagram.rows.end() ? -1 : static_cast<int>(row - diagram.rows.begin());
}

/// What stands for a row of an earlier diagram: itself, the layer in its place, or the container that folded over it.
int successorOf(const Diagram& diagram, const Row& old, int oldIndex)
{
    const auto same = std::ranges::find(diagram.rows, old.identity, &Row::identity);
    if (same != diagram.rows.end() && old.kind != Kind::Problem)
        return static_cast<int>(same - diagram.rows.begin());
    for (LayerAddress address = old.address; !address.empty();
         address.resize(std::max<std::size_t>(address.size(), 2) - 2)) {
        if (const int row = rowOf(diagram, address); row >= 0)
            return row;
    }
    return std::max(0, std::min(oldIndex, static_cast<int>(diagram.rows.size()) - 2));
}

} // namespace

StackView::StackView(const Document* document, const StartingWeights* start, QWidget* parent)
    : QListView(parent),
      m_document(document),
      m_start(start),
      m_model(new StackModel(this)),
      m_header(new QWidget(this))
{
    setAccessibleName(tr("Layers"));
    setProperty("role", "flat");
    setSelectionMode(ExtendedSelection);
    setUniformItemSizes(true);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setDragDropMode(DragDrop);
    setEditTriggers(NoEditTriggers);
    setViewportMargins(0, DiagramPainter::headerHeight, 0, 0);
    viewport()->setAttribute(Qt::WA_Hover);
    m_header->installEventFilter(this);
    setModel(m_model);
    m_layerDrop = std::make_unique<LayerDrop>(this);
    m_linkGesture = std::make_unique<LinkGesture>(this);
    connect(m_layerDrop.get(), &LayerDrop::entryDropped, this, &StackView::insertRequested);
    connect(m_layerDrop.get(), &LayerDrop::selectionDropped, this, &StackView::moveRequested);

    const auto begin = [this] {
        m_folding.start(m_document->experiment().model);
        refresh();
        selectRows({0}, 0);
        scrollToTop();
    };
    connect(document, &Document::replaced, this, begin);
    connect(document, &Document::changed, this, [this] {
        m_folding.follow(m_document->experiment().model);
        refresh();
    });
    connect(start, &StartingWeights::arrived, this, &StackView::refresh);
    begin();
}

StackView::~StackView() = default;

const Diagram& StackView::diagram() const
{
    return m_model->diagram();
}

int StackView::currentRowIndex() const
{
    const QModelIndexList selected = selectedIndexes();
    const bool currentCounts = selected.isEmpty() || selected.contains(currentIndex());
    return std::max(0, (currentCounts ? currentIndex() : selected.last()).row());
}

Selection StackView::selectedLayers() const
{
    Selection selection;
    for (const QModelIndex& index : selectedIndexes()) {
        if (const Row& row = diagram().rows[index.row()]; row.isLayer())
            selection.push_back(row.address);
    }
    return outermost(selection);
}

void StackView::selectLayers(const Selection& selection)
{
    bool opened = false;
    for (const LayerAddress& address : selection)
        opened = m_folding.reveal(address) || opened;
    if (opened)
        refresh();
    std::vector<int> rows;
    for (const LayerAddress& address : selection) {
        if (const int row = rowOf(diagram(), address); row >= 0)
            rows.push_back(row);
    }
    if (rows.empty())
        return;
    selectRows(rows, rows.back());
    scrollTo(currentIndex());
}

LayerAddress StackView::insertionPosition() const
{
    const Selection selection = selectedLayers();
    return selection.empty() ? currentRow().below : positionAfter(selection.back());
}

void StackView::setAllFolded(bool folded)
{
    m_folding.setAllFolded(folded);
    refresh();
}

void StackView::setFolded(LayerAddress container, bool folded)
{
    m_folding.setFolded(container, folded);
    refresh();
    selectLayers({std::move(container)});
}

void StackView::refresh()
{
    const auto match = m_start->match();
    Diagram next = layOut(m_document->experiment().model, m_document->plan(), m_folding, match ? &*match : nullptr);
    const auto successor = [&](const QModelIndex& index) {
        return index.isValid() ? successorOf(next, diagram().rows[index.row()], index.row()) : 0;
    };
    std::vector<int> rows;
    std::ranges::transform(selectedIndexes(), std::back_inserter(rows), successor);
    const int current = successor(currentIndex());
    const int scrolled = verticalScrollBar()->value();
    {
        const QScopedValueRollback settling(m_settling, true);
        m_model->setDiagram(std::move(next));
        executeDelayedItemsLayout();
    }
    selectRows(rows, current);
    verticalScrollBar()->setValue(scrolled);
    m_header->update();
}

void StackView::selectRows(const std::vector<int>& rows, int current)
{
    {
        const QScopedValueRollback settling(m_settling, true);
        QItemSelection selection;
        for (const int row : rows)
            selection.merge({m_model->index(row), m_model->index(row)}, QItemSelectionModel::Select);
        selectionModel()->setCurrentIndex(m_model->index(current), QItemSelectionModel::NoUpdate);
        selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
    }
    emit settled();
}

void StackView::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected)
{
    QListView::selectionChanged(selected, deselected);
    if (!m_settling)
        emit settled();
}

void StackView::currentChanged(const QModelIndex& current, const QModelIndex& previous)
{
    QListView::currentChanged(current, previous);
    if (!m_settling && selectionModel()->isSelected(current))
        emit settled();
}

DiagramPainter StackView::picture() const
{
    return {diagram(), viewport()->width(), font()};
}

void StackView::paintEvent(QPaintEvent* event)
{
    const DiagramPainter stack = picture();
    const QRect shown = event->rect().translated(0, verticalOffset());
    QPainter painter(viewport());
    painter.translate(0, -verticalOffset());
    const int first = std::max(0, shown.top() / rowHeight);
    const int last = std::min(m_model->rowCount() - 1, shown.bottom() / rowHeight);
    stack.paint(painter, first, last, [&](int row) { paintHighlight(painter, stack, row); });
    m_linkGesture->paint(painter, stack, first, last);
    m_layerDrop->paint(painter, stack);
    if (m_document->experiment().model.layers.empty()) {
        painter.setFont(font());
        painter.setPen(Theme::colours().mutedText);
        painter.drawText(viewport()->rect().adjusted(40, m_model->rowCount() * rowHeight + 40, -40, 0),
                         Qt::AlignHCenter | Qt::TextWordWrap,
                         tr("Drag a layer here from the left, or press Ctrl+L and type its name."));
    }
}

void StackView::paintHighlight(QPainter& painter, const DiagramPainter& picture, int row) const
{
    const Colours& colours = Theme::colours();
    const bool selected = selectionModel()->isSelected(m_model->index(row));
    const bool focused = hasFocus() && row == currentIndex().row() && !m_linkGesture->isMakingALink();
    const bool faulty = diagram().rows[row].faulty;
    painter.setPen(focused ? QPen(faulty ? colours.error : colours.accent, 1) : QPen(Qt::NoPen));
    if (selected)
        painter.setBrush(faulty ? blend(colours.error, colours.surface, 0.2) : colours.selection);
    else
        painter.setBrush(row == m_hovered && !faulty ? QBrush(colours.hover) : QBrush(Qt::NoBrush));
    painter.drawRoundedRect(picture.rowRect(row).adjusted(0.5, 0.5, -0.5, -0.5), spacing::radius, spacing::radius);
}

void StackView::resizeEvent(QResizeEvent* event)
{
    QListView::resizeEvent(event);
    m_header->setGeometry(viewport()->x(), 0, viewport()->width(), DiagramPainter::headerHeight);
}

bool StackView::eventFilter(QObject* watched, QEvent* event)
{
    if (watched != m_header || event->type() != QEvent::Paint)
        return QListView::eventFilter(watched, event);
    QPainter painter(m_header);
    picture().paintHeader(painter);
    return true;
}

bool StackView::viewportEvent(QEvent* event)
{
    if (event->type() == QEvent::HoverMove || event->type() == QEvent::HoverLeave) {
        const QPoint point = static_cast<QHoverEvent*>(event)->position().toPoint();
        const int row = event->type() == QEvent::HoverMove ? indexAt(point).row() : -1;
        if (std::exchange(m_hovered, row) != row)
            viewport()->update();
    }
    return QListView::viewportEvent(event);
}

void StackView::keyPressEvent(QKeyEvent* event)
{
    const Row row = currentRow();
    const bool isOpen = row.kind == Kind::Merge || (row.kind == Kind::Container && !row.folded);
    const bool isEnter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    if ((event->key() == Qt::Key_Left && isOpen) || (event->key() == Qt::Key_Right && row.folded))
        setFolded(row.address, isOpen);
    else if (event->key() == Qt::Key_Left && row.address.size() > 1)
        selectLayers({LayerAddress(row.address.begin(), row.address.end() - 2)});
    else if (isEnter && row.problem && row.problem->fix)
        emit fixRequested(*row.problem);
    else if (isEnter && row.problem)
        selectLayers({row.problem->address});
    else if (isEnter)
        emit editRequested();
    else
        QListView::keyPressEvent(event);
}

bool StackView::pressControl(const QPoint& point)
{
    const int index = indexAt(point).row();
    if (index < 0)
        return false;
    const Row row = diagram().rows[index];
    if (row.kind == Kind::Container && std::abs(point.x() - picture().nodeCentre(index).x()) < 12)
        setFolded(row.address, !row.folded);
    else if (picture().fixRect(index).contains(inPicture(point)))
        emit fixRequested(*row.problem);
    else
        return false;
    return true;
}

void StackView::mousePressEvent(QMouseEvent* event)
{
    if (event->button() != Qt::LeftButton || !pressControl(event->position().toPoint()))
        QListView::mousePressEvent(event);
}

void StackView::mouseDoubleClickEvent(QMouseEvent* event)
{
    const QPoint point = event->position().toPoint();
    if (event->button() != Qt::LeftButton || pressControl(point) || indexAt(point) != currentIndex())
        return;
    if (const Row& row = currentRow(); row.kind == Kind::Container)
        setFolded(row.address, !row.folded);
    else if (row.problem)
        selectLayers({row.problem->address});
    else
        emit editRequested();
}

QMimeData* StackView::selectionMimeData() const
{
    auto* mime = new QMimeData;
    mime->setData(selectionMimeType, {});
    mime->setProperty("view", QVariant::fromValue<const void*>(this));
    return mime;
}

bool StackView::carriesSelection(const QMimeData& mime) const
{
    return mime.property("view").value<const void*>() == this;
}

void StackView::startDrag(Qt::DropActions)
{
    auto* drag = new QDrag(this);
    drag->setMimeData(selectionMimeData());
    const Selection layers = selectedLayers();
    drag->setPixmap(dragPicture(layers.size() == 1 ? currentRow().name : tr("%1 layers").arg(layers.size()), *this));
    drag->setHotSpot({-12, -12});
    drag->exec(Qt::MoveAction | Qt::CopyAction, Qt::MoveAction);
}

} // namespace strata
