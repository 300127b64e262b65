#include "results/ConfusionPicture.h"

#include "charts/Plot.h"
#include "common/Numbers.h"
#include "results/ResultText.h"
#include "session/RunText.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

constexpr double largestCell = 170;
/// A lone mistake among a thousand classes must still show, and be within reach of the pointer.
constexpr double smallestDot = 2.5;
constexpr double reach = 6;
constexpr int fewestInView = 4;
constexpr double slant = 0.71;
constexpr int orange = 1;

int titleRoom()
{
    return QFontMetrics(chartFont()).height() + spacing::tight;
}

} // namespace

ConfusionPicture::ConfusionPicture(std::shared_ptr<const Confusion> confusion)
    : m_confusion(std::move(confusion)), m_rowSums(m_confusion->rowSums()), m_view{.span = m_confusion->size()}
{
    const QFontMetrics metrics(chartFont());
    for (const std::string& label : m_confusion->labels) {
        m_labels << ResultText::label(label);
        m_widestLabel = std::max(m_widestLabel, metrics.horizontalAdvance(m_labels.back()) + 2);
    }
}

QString ConfusionPicture::name(Reading cell) const
{
    return tr("%1 → %2").arg(m_labels[cell.truth], m_labels[cell.predicted]);
}

QString ConfusionPicture::describe(Reading cell) const
{
    const std::int64_t count = m_confusion->count(cell);
    const auto share =
        static_cast<double>(count) / static_cast<double>(std::max<std::int64_t>(m_rowSums[cell.truth], 1));
    return tr("%1: %2, which is %3 of the row").arg(name(cell), RunText::count(count), formatPercent(share, 1));
}

void ConfusionPicture::setView(View view)
{
    const int size = m_confusion->size();
    m_view.span = std::clamp(view.span, std::min(fewestInView, size), size);
    m_view.first = {std::clamp(view.first.x(), 0, size - m_view.span),
                    std::clamp(view.first.y(), 0, size - m_view.span)};
}

ConfusionPicture::Layout ConfusionPicture::layOut(QSize size) const
{
    Layout layout{.labelWidth = std::min(m_widestLabel, size.width() / 5)};
    const double span = std::max(m_view.span, 1);
    const int left = titleRoom() + layout.labelWidth + spacing::wide;
    double width = size.width() - left - spacing::wide;
    layout.slants = m_widestLabel + spacing::tight > std::min(width / span, largestCell);
    const int lineHeight = QFontMetrics(chartFont()).height();
    layout.labelHeight = layout.slants ? qRound((layout.labelWidth + lineHeight) * slant) : lineHeight;
    if (layout.slants)
        width -= std::max(layout.labelWidth * slant - width / span / 2 - spacing::normal, 0.0);
    const int top = titleRoom() + layout.labelHeight + spacing::normal;
    const double height = size.height() - top - spacing::wide;

    const double across = std::clamp(width / span, 0.01, largestCell);
    const double down = std::clamp(height / span, 0.01, across);
    layout.cell = {std::min(across, 1.4 * down), down};
    const QSizeF all = layout.cell * span;
    layout.area = {QPointF(left + (width - all.width()) / 2, top + (height - all.height()) / 2), all};
    return layout;
}

QRectF ConfusionPicture::area(QSize size) const
{
    return layOut(size).area;
}

QRectF ConfusionPicture::boxOf(Reading cell, const Layout& layout) const
{
    const QPoint place = QPoint(cell.predicted, cell.truth) - m_view.first;
    return {layout.area.topLeft() + QPointF(place.x() * layout.cell.width(), place.y() * layout.cell.height()),
            layout.cell};
}

std::optional<Reading> ConfusionPicture::cellAt(QPointF point, QSize size) const
{
    const Layout layout = layOut(size);
    if (m_view.span == 0 || !layout.area.contains(point))
        return std::nullopt;
    const auto along = [&](double pixels, double cell) {
        return std::min(static_cast<int>(pixels / cell), m_view.span - 1);
    };
    Reading found{.truth = m_view.first.y() + along(point.y() - layout.area.top(), layout.cell.height()),
                  .predicted = m_view.first.x() + along(point.x() - layout.area.left(), layout.cell.width())};
    if (layout.cell.height() >= reach)
        return found;
    double nearest = reach;
    for (const auto& [place, cell] : m_confusion->cells) {
        if (const double distance = QLineF(boxOf(place, layout).center(), point).length(); distance < nearest) {
            nearest = distance;
            found = place;
        }
    }
    return found;
}

void ConfusionPicture::paint(QPainter& painter, QSize size, std::optional<Reading> chosen) const
{
    const Colours& colours = Theme::colours();
    const Layout layout = layOut(size);
    const auto isInView = [&](Reading cell) { return m_view.cells().contains(cell.predicted, cell.truth); };
    painter.fillRect(QRect({0, 0}, size), colours.surface);
    if (m_view.span == 0)
        return;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.fillRect(layout.area, colours.window);

    QFont numbers = Theme::numberFont();
    numbers.setPointSizeF(chartFont().pointSizeF() + (layout.cell.height() > 60 ? 3 : -0.5));
    painter.setFont(numbers);
    for (const auto& [place, cell] : m_confusion->cells) {
        if (isInView(place))
            paintCell(painter, place, cell.count, layout);
    }
    painter.setPen(QPen(colours.surface, layout.cell.height() > 20 ? 2 : 1));
    for (int line = 1; line < m_view.span && layout.cell.height() >= reach; ++line) {
        const QPointF corner = boxOf({m_view.first.y() + line, m_view.first.x() + line}, layout).topLeft();
        painter.drawLine(QLineF(corner.x(), layout.area.top(), corner.x(), layout.area.bottom()));
        painter.drawLine(QLineF(layout.area.left(), corner.y(), layout.area.right(), corner.y()));
    }
    paintLabels(painter, layout, chosen);
    if (chosen && isInView(*chosen)) {
        const double room = std::max((2 * reach - layout.cell.height()) / 2, 0.0);
        painter.setPen(QPen(colours.text, 2));
        painter.drawRoundedRect(boxOf(*chosen, layout).adjusted(-room, -room, room, room), 2, 2);
    }
}

void ConfusionPicture::paintCell(QPainter& painter, Reading cell, std::int64_t count, const Layout& layout) const
{
    const Colours& colours = Theme::colours();
    const double share = static_cast<double>(count) / static_cast<double>(m_rowSums[cell.truth]);
    const double faintest = layout.cell.height() < reach ? 0.45 : 0.08;
    const QColor ground = blend(cell.isRight() ? colours.accent : Theme::seriesColour(orange), colours.surface,
                                faintest + (1 - faintest) * std::sqrt(share));
    QRectF box = boxOf(cell, layout);
    const QPointF centre = box.center();
    box.setSize(box.size().expandedTo({smallestDot, smallestDot}));
    box.moveCenter(centre);
    painter.fillRect(box, ground);

    const QFontMetrics metrics = painter.fontMetrics();
    if (box.height() < metrics.height())
        return;
    QString text = RunText::count(count);
    if (metrics.horizontalAdvance(text) > box.width() - 2)
        return;
    if (box.height() > 3 * metrics.height())
        text += '\n' + formatPercent(share, 1);
    const auto contrast = [&](const QColor& ink) { return std::abs(qGray(ink.rgb()) - qGray(ground.rgb())); };
    painter.setPen(contrast(colours.text) > contrast(colours.onAccent) ? colours.text : colours.onAccent);
    painter.drawText(box, Qt::AlignCenter, text);
}

void ConfusionPicture::paintLabels(QPainter& painter, const Layout& layout, std::optional<Reading> chosen) const
{
    const Colours& colours = Theme::colours();
    const QRectF& area = layout.area;
    painter.setFont(chartFont());
    const QFontMetrics metrics = painter.fontMetrics();
    const double height = metrics.height();
    const auto draw = [&](QPointF anchor, double angle, const QRectF& box, int alignment, const QString& text) {
        painter.save();
        painter.translate(anchor);
        painter.rotate(angle);
        painter.drawText(box, alignment | Qt::AlignVCenter | Qt::TextSingleLine | Qt::TextDontClip,
                         metrics.elidedText(text, Qt::ElideRight, qRound(box.width())));
        painter.restore();
    };

    const double width = layout.labelWidth;
    const bool allFit = layout.cell.height() >= height;
    const int stride = allFit ? 1 : static_cast<int>(std::ceil(1.5 * height / layout.cell.height()));
    for (int at = 0; at < m_view.span; at += stride) {
        const Reading cell{m_view.first.y() + at, m_view.first.x() + at};
        const QPointF centre = boxOf(cell, layout).center();
        painter.setPen(chosen && chosen->truth == cell.truth ? colours.accent : colours.text);
        draw({area.left() - spacing::normal, centre.y()}, 0, {-width, -height / 2, width, height}, Qt::AlignRight,
             m_labels[cell.truth]);
        painter.setPen(chosen && chosen->predicted == cell.predicted ? colours.accent : colours.text);
        const double left = layout.slants ? 0 : -layout.cell.width() / 2;
        draw({centre.x(), area.top() - spacing::wide + 2}, layout.slants ? -45 : 0,
             {left, -height / 2, layout.slants ? width : layout.cell.width(), height},
             layout.slants ? Qt::AlignLeft : Qt::AlignHCenter, m_labels[cell.predicted]);
    }

    painter.setPen(colours.mutedText);
    const QRectF title(-100, -height, 200, height);
    draw({area.center().x(), area.top() - spacing::normal - layout.labelHeight}, 0, title, Qt::AlignHCenter,
         tr("Prediction"));
    draw({area.left() - spacing::wide - width, area.center().y()}, -90, title, Qt::AlignHCenter, tr("Truth"));
}

} // namespace strata
