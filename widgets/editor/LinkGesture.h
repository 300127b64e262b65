#pragma once

#include "diagram/Diagram.h"
#include "editor/EdgeScroll.h"

#include <QObject>
#include <QPointF>

class QHelpEvent;
class QMouseEvent;
class QPainter;

namespace strata {

class DiagramPainter;
class LanePainter;
class StackView;

/// All that the pointer does with links: the handle of the row under it, dragging from that, and pointing at a lane.
/// It takes the events at the stack's left edge before the view does, so dragging anywhere else still moves layers.
class LinkGesture : public QObject {
    Q_OBJECT

public:
    explicit LinkGesture(StackView* stack);

    /// Shows a link that is not made yet, until clear().
    void preview(int sourceRow, int targetRow);
    void clear();
    bool isMakingALink() const { return m_source >= 0; }
    /// Paints over these rows of the stack.
    void paint(QPainter& painter, const DiagramPainter& picture, int firstRow, int lastRow) const;

signals:
    void dropped(int sourceRow, int targetRow, const QPoint& screenPoint);
    void handleClicked(int row);
    void laneClicked(const strata::Diagram::Link& link, const QPoint& screenPoint);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    bool filterKey(QEvent& event);
    void point(const std::optional<QPointF>& pointer);
    bool press(const QMouseEvent& event);
    bool release(const QMouseEvent& event);
    bool openLane(const QPointF& pointer, const QPoint& screenPoint);
    bool explain(const QHelpEvent& event) const;

    /// These take a point of the viewport, and give -1 or null if there is nothing.
    int rowAt(const QPointF& pointer) const;
    int handleAt(const QPointF& pointer) const;
    const Diagram::Link* linkAt(const QPointF& pointer) const;

    void paintHandle(QPainter& painter, const DiagramPainter& picture) const;
    void paintTargets(QPainter& painter, const DiagramPainter& picture, int firstRow, int lastRow) const;
    void paintLine(QPainter& painter, const DiagramPainter& picture, const LanePainter& lanes) const;

    StackView* m_stack;
    EdgeScroll m_scroll;
    std::optional<QPointF> m_pointer;
    /// These are the rows of the link that is being made, or -1.
    int m_source = -1;
    int m_target = -1;
    /// The button went down on a handle. That outlasts Escape, so that the rest of the drag selects nothing.
    bool m_isHeld = false;
};

} // namespace strata
