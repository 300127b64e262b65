#include "editor/LayerDrop.h"

#include "common/Theme.h"
#include "editor/LayerPalette.h"
#include "editor/StackView.h"

#include <QDropEvent>
#include <QMimeData>
#include <QPainter>

#include <algorithm>

namespace strata {

LayerDrop::LayerDrop(StackView* stack) : m_stack(stack), m_scroll(stack)
{
    stack->viewport()->installEventFilter(this);
}

void LayerDrop::paint(QPainter& painter, const DiagramPainter& picture) const
{
    if (!m_target)
        return;
    const QPointF start(picture.nodeCentre(m_target->row).x(),
                        (m_target->row + (m_target->below ? 1 : 0)) * DiagramPainter::rowHeight);
    painter.setPen(QPen(Theme::colours().accent, 2, Qt::SolidLine, Qt::RoundCap));
    painter.setBrush(Theme::colours().surface);
    painter.drawLine(start, QPointF(picture.rowRect(m_target->row).right(), start.y()));
    painter.drawEllipse(start, 4, 4);
}

bool LayerDrop::eventFilter(QObject* /*watched*/, QEvent* event)
{
    switch (event->type()) {
    case QEvent::DragEnter: {
        const QMimeData& mime = *static_cast<QDragEnterEvent*>(event)->mimeData();
        event->setAccepted(m_stack->carriesSelection(mime) || mime.hasFormat(paletteMimeType));
        return true;
    }
    case QEvent::DragMove: {
        const auto& move = *static_cast<QDragMoveEvent*>(event);
        m_target = targetOf(move);
        event->setAccepted(m_target.has_value());
        m_scroll.follow(move.position().y());
        m_stack->viewport()->update();
        return true;
    }
    case QEvent::DragLeave: leave(); return true;
    case QEvent::Drop: drop(*static_cast<QDropEvent*>(event)); return true;
    default: return false;
    }
}

std::optional<LayerDrop::Target> LayerDrop::targetOf(const QDropEvent& event) const
{
    const std::vector<Diagram::Row>& rows = m_stack->diagram().rows;
    const double place = m_stack->inPicture(event.position()).y() / DiagramPainter::rowHeight;
    const int index = std::clamp(static_cast<int>(place), 0, static_cast<int>(rows.size()) - 1);
    const Diagram::Row& row = rows[index];
    const bool below = row.kind == Diagram::Kind::Input || (row.kind != Diagram::Kind::Output && place - index >= 0.5);
    Target target{.position = below ? row.below : row.above, .row = index, .below = below};
    const auto holdsTarget = [&](const LayerAddress& layer) { return isInside(target.position, layer); };
    if (m_stack->carriesSelection(*event.mimeData()) && std::ranges::any_of(m_stack->selectedLayers(), holdsTarget))
        return std::nullopt;
    return target;
}

void LayerDrop::leave()
{
    m_target.reset();
    m_scroll.stop();
    m_stack->viewport()->update();
}

void LayerDrop::drop(QDropEvent& event)
{
    leave();
    const std::optional<Target> target = targetOf(event);
    if (!target)
        return;
    event.accept();
    m_stack->setFocus();
    if (m_stack->carriesSelection(*event.mimeData()))
        emit selectionDropped(target->position, event.dropAction() == Qt::CopyAction);
    else
        emit entryDropped(QString::fromUtf8(event.mimeData()->data(paletteMimeType)), target->position);
}

} // namespace strata
