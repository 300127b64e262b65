#pragma once

#include "diagram/Diagram.h"

#include <QCoreApplication>
#include <QFont>
#include <QRectF>

#include <functional>

class QPainter;

namespace strata {

/// Draws a Diagram from (0, 0) down, for the screen and for files alike.
class DiagramPainter {
    Q_DECLARE_TR_FUNCTIONS(DiagramPainter)

public:
    static constexpr int rowHeight = 28;
    static constexpr int headerHeight = 24;

    /// The diagram must outlive it.
    DiagramPainter(const Diagram& diagram, int width, const QFont& font);

    const Diagram& diagram() const { return m_diagram; }

    /// `underlay` may paint behind a row's contents, such as its selection.
    void paint(QPainter& painter, int firstRow, int lastRow, const std::function<void(int row)>& underlay = {}) const;
    void paintHeader(QPainter& painter) const;

    /// Narrower within each block.
    QRectF rowRect(int row) const;
    QPointF nodeCentre(int row) const;
    /// A link is dragged from here, on the left edge of the stack.
    QPointF handleCentre(int row) const { return {m_left, nodeCentre(row).y()}; }
    double linkLaneX(int lane) const;
    /// Many lanes move closer together, so that they leave room for the rows.
    double linkLaneWidth() const { return m_linkLaneWidth; }
    /// The button of a Problem row. Empty if it has no fix.
    QRectF fixRect(int row) const;

private:
    void paintFrame(QPainter& painter, const Diagram::Frame& frame) const;
    void paintRail(QPainter& painter, const Diagram::Rail& rail) const;
    void paintNode(QPainter& painter, int index) const;
    void paintProblem(QPainter& painter, int index) const;
    void paintWords(QPainter& painter, int index) const;
    void paintNumbers(QPainter& painter, int index) const;
    /// Returns its left edge.
    double paintMark(QPainter& painter, Diagram::Mark mark, double right, int index) const;

    double laneX(int lane) const;
    double textLeft(const Diagram::Row& row) const;

    const Diagram& m_diagram;
    int m_width;
    QFont m_font;
    QFont m_smallFont;
    QFont m_numberFont;
    double m_linkLaneWidth = 0;
    double m_left = 0;
    double m_trunk = 0;
    double m_detailLeft = 0;
    double m_outputLeft = 0;
    double m_outputRight = 0;
    double m_countRight = 0;
    double m_barLeft = 0;
    double m_barWidth = 0;
};

} // namespace strata
