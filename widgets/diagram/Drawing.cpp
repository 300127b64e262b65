#include "diagram/Drawing.h"

#include "common/Theme.h"

#include <QFontInfo>
#include <QPainter>

#include <cmath>

namespace strata::drawing {

QColor railColour()
{
    return blend(Theme::colours().mutedText, Theme::colours().surface, 0.5);
}

QPen linePen(const QColor& colour, double width)
{
    return {colour, width, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin};
}

QFont inPixels(QFont font, int change)
{
    font.setPixelSize(QFontInfo(font).pixelSize() + change);
    return font;
}

QFont weighted(QFont font, QFont::Weight weight)
{
    font.setWeight(weight);
    return font;
}

double textWidth(const QFont& font, const QString& text)
{
    return std::ceil(QFontMetricsF(font).horizontalAdvance(text));
}

void drawText(QPainter& painter, const QRectF& box, const QString& text, const QFont& font, const QColor& colour,
              Qt::Alignment alignment)
{
    painter.setFont(font);
    painter.setPen(colour);
    painter.drawText(box, static_cast<int>(alignment | Qt::AlignVCenter) | Qt::TextSingleLine | Qt::TextDontClip,
                     QFontMetricsF(font).elidedText(text, Qt::ElideRight, box.width() + 0.5));
}

void drawTwoLines(QPainter& painter, const QRectF& box, const QString& text, const QFont& font, const QColor& colour)
{
    const QString fitting = QFontMetricsF(font).elidedText(text, Qt::ElideRight, box.width());
    const qsizetype space = fitting == text ? -1 : fitting.lastIndexOf(' ');
    if (space < 0) {
        drawText(painter, box, text, font, colour);
        return;
    }
    const double shift = (font.pixelSize() + 1) / 2.0;
    drawText(painter, box.translated(0, -shift), text.left(space), font, colour);
    drawText(painter, box.translated(0, shift), text.mid(space + 1), font, colour);
}

QRectF square(const QPointF& centre, double side)
{
    return {centre.x() - side / 2, centre.y() - side / 2, side, side};
}

void fillRounded(QPainter& painter, const QRectF& box, double radius, const QColor& colour)
{
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    painter.drawRoundedRect(box, radius, radius);
}

void drawMergeSign(QPainter& painter, const QPointF& centre, const QString& mode)
{
    const auto stroke = [&](QPointF from, QPointF to) { painter.drawLine(centre + from, centre + to); };
    painter.drawEllipse(centre, 7.5, 7.5);
    if (mode == "add") {
        stroke({-3.5, 0}, {3.5, 0});
        stroke({0, -3.5}, {0, 3.5});
    } else if (mode == "concat") {
        stroke({-1.8, -3}, {-1.8, 3});
        stroke({1.8, -3}, {1.8, 3});
    } else {
        stroke({-2.5, -2.5}, {2.5, 2.5});
        stroke({-2.5, 2.5}, {2.5, -2.5});
    }
}

void drawArrowHead(QPainter& painter, const QLineF& line, const QColor& colour, double length)
{
    const QTransform turn = QTransform::fromTranslate(line.x2(), line.y2()).rotate(-line.angle());
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    painter.drawPolygon(turn.map(QPolygonF({{0, 0}, {-length, -length * 0.6}, {-length, length * 0.6}})));
}

} // namespace strata::drawing
