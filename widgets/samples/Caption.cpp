#include "samples/Caption.h"

#include <QPainter>
#include <QTextLayout>

#include <cmath>

namespace strata {

int paintCaption(QPainter& painter, const QRect& box, const Caption& caption, Overflow overflow)
{
    const Colours& colours = Theme::colours();
    const QFontMetrics metrics = painter.fontMetrics();
    const int room =
        box.width() - (caption.value.isEmpty() ? 0 : metrics.horizontalAdvance(caption.value) + spacing::tight);
    painter.setPen(colours.mutedText);
    painter.drawText(box, Qt::AlignTop | Qt::AlignRight, caption.value);

    const bool wraps = overflow == Overflow::Wrap;
    const QString text = QString(caption.text).replace('\n', ' ');
    QTextLayout layout(wraps ? text : metrics.elidedText(text, Qt::ElideRight, room), painter.font());
    QTextOption option;
    option.setWrapMode(wraps ? QTextOption::WrapAtWordBoundaryOrAnywhere : QTextOption::NoWrap);
    option.setFlags(QTextOption::IncludeTrailingSpaces);
    layout.setTextOption(option);

    QTextCharFormat marked;
    marked.setBackground(blend(colours.*caption.markColour, colours.surface, 0.25));
    marked.setFontUnderline(true);
    marked.setUnderlineColor(colours.*caption.markColour);
    QList<QTextLayout::FormatRange> formats;
    for (const auto [start, length] : caption.marks) {
        if (start + length <= layout.text().size())
            formats.append({start, length, marked});
    }
    layout.setFormats(formats);

    double height = 0;
    layout.beginLayout();
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
        line.setLineWidth(room);
        line.setPosition({0, height});
        height += line.height();
    }
    layout.endLayout();
    painter.setPen(colours.*caption.colour);
    layout.draw(&painter, box.topLeft());
    return static_cast<int>(std::ceil(height));
}

} // namespace strata
