#include "editor/LinkGesture.h"

#include "common/Controls.h"
#include "common/Theme.h"
#include "diagram/DiagramLinks.h"
#include "diagram/DiagramText.h"
#include "diagram/Drawing.h"
#include "diagram/LanePainter.h"
#include "editor/LinkOffers.h"
#include "editor/StackView.h"

#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include <algorithm>

namespace strata {

namespace {

constexpr double handleReach = 8;

} // namespace

LinkGesture::LinkGesture(StackView* stack) : m_stack(stack), m_scroll(stack)
{
    stack->installEventFilter(this);
    stack->viewport()->installEventFilter(this);
    connect(stack->verticalScrollBar(), &QScrollBar::valueChanged, this, [this] { point(m_pointer); });
    connect(stack->model(), &QAbstractItemModel::modelReset, this, &LinkGesture::clear);
    connect(stack->model(), &QAbstractItemModel::dataChanged, this, &LinkGesture::clear);
}

void LinkGesture::preview(int sourceRow, int targetRow)
{
    m_source = sourceRow;
    m_target = targetRow;
    m_stack->viewport()->update();
}

void LinkGesture::clear()
{
    m_scroll.stop();
    preview(-1, -1);
}

bool LinkGesture::eventFilter(QObject* watched, QEvent* event)
{
    if (watched == m_stack)
        return filterKey(*event);
    switch (event->type()) {
    case QEvent::HoverMove: point(static_cast<QHoverEvent*>(event)->position()); return false;
    case QEvent::HoverLeave: point(m_isHeld ? m_pointer : std::nullopt); return false;
    case QEvent::MouseButtonPress:
    case QEvent::MouseButtonDblClick: return press(*static_cast<QMouseEvent*>(event));
    case QEvent::MouseMove:
        if (m_isHeld)
            point(static_cast<QMouseEvent*>(event)->position());
        return m_isHeld;
    case QEvent::MouseButtonRelease: return release(*static_cast<QMouseEvent*>(event));
    case QEvent::ContextMenu: {
        const auto& request = *static_cast<QContextMenuEvent*>(event);
        return m_isHeld || openLane(request.pos(), request.globalPos());
    }
    case QEvent::ToolTip: return explain(*static_cast<QHelpEvent*>(event));
    default: return false;
    }
}

bool LinkGesture::filterKey(QEvent& event)
{
    if (!m_isHeld || (event.type() != QEvent::KeyPress && event.type() != QEvent::ShortcutOverride))
        return false;
    if (static_cast<QKeyEvent&>(event).key() == Qt::Key_Escape)
        clear();
    event.accept();
    return true;
}

void LinkGesture::point(const std::optional<QPointF>& pointer)
{
    m_pointer = pointer;
    if (m_isHeld && isMakingALink() && pointer) {
        const int row = rowAt(*pointer);
        m_target = row >= 0 && canJoin(m_stack->diagram(), m_source, row) ? row : -1;
        // A handle near the edge can be clicked without the stack moving.
        if (row != m_source)
            m_scroll.follow(pointer->y());
    }
    const bool isClickable = pointer && (handleAt(*pointer) >= 0 || linkAt(*pointer));
    if (m_isHeld || isClickable)
        m_stack->viewport()->setCursor(m_isHeld ? Qt::CrossCursor : Qt::PointingHandCursor);
    else
        m_stack->viewport()->unsetCursor();
    m_stack->viewport()->update();
}

bool LinkGesture::press(const QMouseEvent& event)
{
    if (event.button() != Qt::LeftButton)
        return m_isHeld;
    const int row = handleAt(event.position());
    m_isHeld = row >= 0;
    if (!m_isHeld)
        return openLane(event.position(), event.globalPosition().toPoint());
    m_stack->setFocus();
    preview(row, -1);
    point(event.position());
    return true;
}

bool LinkGesture::release(const QMouseEvent& event)
{
    if (!m_isHeld || event.button() != Qt::LeftButton)
        return m_isHeld;
    point(event.position());
    const int source = m_source;
    const int target = m_target;
    m_isHeld = false;
    clear();
    if (target >= 0)
        emit dropped(source, target, event.globalPosition().toPoint());
    else if (source >= 0 && handleAt(event.position()) == source)
        emit handleClicked(source);
    return true;
}

bool LinkGesture::openLane(const QPointF& pointer, const QPoint& screenPoint)
{
    const Diagram::Link* link = linkAt(pointer);
    if (link)
        emit laneClicked(*link, screenPoint);
    return link != nullptr;
}

bool LinkGesture::explain(const QHelpEvent& event) const
{
    QString text;
    if (handleAt(event.pos()) >= 0)
        text = tr("Drag to a later layer to link the two, or click to choose from a list.");
    else if (const Diagram::Link* link = linkAt(event.pos()))
        text = DiagramText::link(*link) + '\n' + tr("Click to follow or remove the link.");
    if (!text.isEmpty())
        QToolTip::showText(event.globalPos(), plainToolTip(text), m_stack->viewport());
    return !text.isEmpty();
}

int LinkGesture::rowAt(const QPointF& pointer) const
{
    const QPoint inside = pointer.toPoint();
    return m_stack->viewport()->rect().contains(inside) ? m_stack->indexAt(inside).row() : -1;
}

int LinkGesture::handleAt(const QPointF& pointer) const
{
    const int row = rowAt(pointer);
    if (row < 0 || !m_stack->diagram().rows[row].hasOutput())
        return -1;
    return std::abs(pointer.x() - m_stack->picture().handleCentre(row).x()) <= handleReach ? row : -1;
}

const Diagram::Link* LinkGesture::linkAt(const QPointF& pointer) const
{
    const int row = rowAt(pointer);
    if (row < 0 || m_stack->diagram().links.empty())
        return nullptr;
    const DiagramPainter picture = m_stack->picture();
    if (pointer.x() >= picture.handleCentre(row).x() - handleReach)
        return nullptr;
    return LanePainter(picture, row, row).linkAt(m_stack->inPicture(pointer));
}

void LinkGesture::paint(QPainter& painter, const DiagramPainter& picture, int firstRow, int lastRow) const
{
    const LanePainter lanes(picture, firstRow, lastRow);
    if (isMakingALink()) {
        paintTargets(painter, picture, firstRow, lastRow);
        paintLine(painter, picture, lanes);
        return;
    }
    const Diagram::Link* pointed = m_pointer ? linkAt(*m_pointer) : nullptr;
    const int hovered = m_pointer ? rowAt(*m_pointer) : -1;
    const auto isSelected = [&](int row) { return m_stack->selectionModel()->isRowSelected(row); };
    const int current = m_stack->currentRowIndex();
    lanes.highlight(painter, [&](const Diagram::Link& link) {
        if (pointed)
            return &link == pointed;
        return isSelected(link.sourceRow) || isSelected(link.readerRow) || touches(picture.diagram(), link, current) ||
               (hovered >= 0 && touches(picture.diagram(), link, hovered));
    });
    if (!pointed && hovered >= 0 && picture.diagram().rows[hovered].hasOutput())
        paintHandle(painter, picture);
}

void LinkGesture::paintHandle(QPainter& painter, const DiagramPainter& picture) const
{
    const Colours& colours = Theme::colours();
    const bool isPointedAt = handleAt(*m_pointer) >= 0;
    const QPointF centre = picture.handleCentre(rowAt(*m_pointer));
    painter.setPen(drawing::linePen(colours.accent, 1.25));
    painter.setBrush(isPointedAt ? colours.accent : colours.surface);
    painter.drawEllipse(centre, 6, 6);
    painter.setPen(drawing::linePen(isPointedAt ? colours.onAccent : colours.accent, 1.25));
    painter.drawLine(centre - QPointF(0, 3), centre + QPointF(0, 3));
    painter.drawPolyline(QPolygonF({{-2.5, 0.5}, {0, 3}, {2.5, 0.5}}).translated(centre));
}

void LinkGesture::paintTargets(QPainter& painter, const DiagramPainter& picture, int firstRow, int lastRow) const
{
    const Colours& colours = Theme::colours();
    const Diagram& diagram = picture.diagram();
    QColor veil = colours.surface;
    veil.setAlphaF(0.6F);
    for (int row = firstRow; row <= lastRow; ++row) {
        const QRectF lanes(0, row * DiagramPainter::rowHeight, picture.handleCentre(row).x(),
                           DiagramPainter::rowHeight);
        painter.fillRect(lanes, veil);
        if (row == m_source || row == m_target) {
            painter.setPen(QPen(colours.accent, 1.5));
            painter.setBrush(Qt::NoBrush);
            painter.drawRoundedRect(picture.rowRect(row), spacing::radius, spacing::radius);
        } else if (m_isHeld && canJoin(diagram, m_source, row)) {
            const bool fits = haveOneSize(diagram.rows[m_source].shape, diagram.rows[row].shape);
            painter.setPen(drawing::linePen(colours.accent, 1.25));
            painter.setBrush(fits ? colours.accent : colours.surface);
            painter.drawEllipse(picture.handleCentre(row), 3, 3);
        } else if (m_isHeld) {
            painter.fillRect(QRectF(lanes.topRight(), QPointF(m_stack->width(), lanes.bottom())), veil);
        }
    }
}

void LinkGesture::paintLine(QPainter& painter, const DiagramPainter& picture, const LanePainter& lanes) const
{
    if (m_target >= 0) {
        lanes.paintDraft(painter, m_source, m_target);
    } else if (m_pointer) {
        const QColor accent = Theme::colours().accent;
        painter.setPen(QPen(accent, 1.5, Qt::DashLine));
        painter.drawLine(picture.handleCentre(m_source), m_stack->inPicture(*m_pointer));
        drawing::fillRounded(painter, drawing::square(picture.handleCentre(m_source), 8), 4, accent);
    }
}

} // namespace strata
