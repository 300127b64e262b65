#pragma once

#include <QFont>
#include <QPen>

class QPainter;

/// The strokes that all pictures of a network share.
namespace strata::drawing {

QColor railColour();
QPen linePen(const QColor& colour, double width = 1.5);

/// Sizes in pixels mean the same on every device, so an exported picture has the layout that was measured here.
QFont inPixels(QFont font, int change = 0);
QFont weighted(QFont font, QFont::Weight weight);
double textWidth(const QFont& font, const QString& text);
/// Draws one line, which is elided if it does not fit.
void drawText(QPainter& painter, const QRectF& box, const QString& text, const QFont& font, const QColor& colour,
              Qt::Alignment alignment = Qt::AlignLeft);
/// Goes on to a second line if one is too short.
void drawTwoLines(QPainter& painter, const QRectF& box, const QString& text, const QFont& font, const QColor& colour);

QRectF square(const QPointF& centre, double side);
void fillRounded(QPainter& painter, const QRectF& box, double radius, const QColor& colour);
/// Draws a ring around +, × or ‖ with the painter's pen and brush.
void drawMergeSign(QPainter& painter, const QPointF& centre, const QString& mode);
/// The head lies at the end of the line, and points along it.
void drawArrowHead(QPainter& painter, const QLineF& line, const QColor& colour, double length = 6);

} // namespace strata::drawing
