#include "inspect/SampleView.h"

#include <QPainter>

#include <algorithm>

namespace strata {
namespace {

/// What a picture leaves free beside it.
constexpr int linesWidth = 170;
constexpr int valuesWidth = 260;

} // namespace

SampleView::SampleView(QWidget* parent) : QWidget(parent)
{
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setAccessibleName(tr("The sample"));
}

void SampleView::setSample(Tile tile, std::vector<Line> lines)
{
    m_tile = std::move(tile);
    m_lines = std::move(lines);
    QStringList words;
    for (const Line& line : m_lines)
        words << tr("%1: %2").arg(line.heading, line.caption.text);
    setAccessibleDescription(words.join('\n'));
    update();
}

void SampleView::setSlice(int slice)
{
    m_slice = slice;
    update();
}

void SampleView::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    QRect room = rect().adjusted(spacing::normal, spacing::tight, -spacing::normal, -spacing::tight);
    if (!m_tile.pictures.empty()) {
        room = paintPictures(painter, room);
    } else if (!m_tile.text.isEmpty()) {
        const int height = static_cast<int>(m_tile.text.count('\n') + 2) * fontMetrics().lineSpacing();
        paintText(painter, {room.topLeft(), QSize(valuesWidth, height)}, m_tile);
        room.setLeft(room.left() + valuesWidth + spacing::section);
    }
    paintLines(painter, room);
}

QRect SampleView::paintPictures(QPainter& painter, const QRect& room) const
{
    const int count = static_cast<int>(m_tile.pictures.size());
    const int captionHeight = fontMetrics().height() + spacing::normal;
    QSize size(m_tile.pictures.front().width(), m_tile.pictures.front().height() / m_tile.slices);
    const bool isWide = size.width() > 3 * size.height();
    const int linesHeight = static_cast<int>(m_lines.size()) * captionHeight;
    size.scale(isWide ? QSize(room.width(), (room.height() - linesHeight) / count - captionHeight)
                      : QSize((room.width() - linesWidth) / count - spacing::wide, room.height() - captionHeight),
               Qt::KeepAspectRatio);
    if (isWide && m_tile.shape.size() == 2) // A sequence has no proportions to keep.
        size.setWidth(room.width());

    QRect box(room.topLeft(), size.expandedTo({1, 1}));
    for (int at = 0; at < count; ++at) {
        paintPicture(painter, box, sliceOf(m_tile.pictures[at], m_slice, m_tile.slices));
        paintCaption(painter, {box.left(), box.bottom() + spacing::tight, box.width(), captionHeight},
                     m_tile.captions[at]);
        box.translate(isWide ? QPoint(0, box.height() + captionHeight) : QPoint(box.width() + spacing::wide, 0));
    }
    return {box.topLeft() + (isWide ? QPoint() : QPoint(spacing::tight, 0)), room.bottomRight()};
}

void SampleView::paintLines(QPainter& painter, QRect room) const
{
    QFont large = font();
    large.setPointSizeF(large.pointSizeF() + 2);
    // Where there is the width, a heading stands before its line, so that two texts lie close under each other.
    const int indent = room.width() > 3 * linesWidth ? linesWidth / 2 : 0;
    for (const Line& line : m_lines) {
        painter.setFont(font());
        const int heading =
            paintCaption(painter, room.translated(0, indent > 0 ? 2 : 0), {line.heading, &Colours::mutedText});
        room.setTop(room.top() + (indent > 0 ? 0 : heading));
        painter.setFont(large);
        const int height = paintCaption(painter, room.adjusted(indent, 0, 0, 0), line.caption, Overflow::Wrap);
        room.setTop(room.top() + height + (indent > 0 ? spacing::tight : spacing::wide));
    }
}

} // namespace strata
