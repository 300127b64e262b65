#pragma once

#include "diagram/DiagramPainter.h"

class QPen;

namespace strata {

/// Draws the links of a stack on the lanes at its left, and finds the one under the pointer.
class LanePainter {
public:
    using Filter = std::function<bool(const Diagram::Link&)>;

    /// Only links that pass between these rows are drawn. The stack must outlive it.
    LanePainter(const DiagramPainter& stack, int firstRow, int lastRow);

    void paint(QPainter& painter) const;
    /// Draws some of the links again, so that they stand out.
    void highlight(QPainter& painter, const Filter& chosen) const;
    /// Draws a link that is being made, on a lane of its own.
    void paintDraft(QPainter& painter, int sourceRow, int readerRow) const;

    /// Returns null if no link is near.
    const Diagram::Link* linkAt(const QPointF& point) const;

private:
    using Links = std::vector<const Diagram::Link*>;

    /// The corners of a link: it runs left from its start to its lane, down, and right to its tip.
    struct Route {
        QPointF start;
        double lane = 0;
        QPointF tip;
    };

    Route routeOf(const Diagram::Link& link) const;
    void paintLinks(QPainter& painter, const Links& links, bool highlighted) const;
    /// The routes have one start and one lane, and their tips go from the top down.
    static void paintBundle(QPainter& painter, const std::vector<Route>& routes, const QPen& pen);
    static void paintStub(QPainter& painter, const Route& route);

    const DiagramPainter& m_stack;
    Links m_links;
    int m_lastRow;
};

} // namespace strata
