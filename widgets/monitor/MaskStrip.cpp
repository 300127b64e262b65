#include "monitor/MaskStrip.h"

#include "common/Controls.h"
#include "samples/MaskColours.h"
#include "samples/Tile.h"

#include <QPainter>

namespace strata {

MaskStrip::MaskStrip(QWidget* parent) : QFrame(parent)
{
    setProperty("role", "card");
    setAccessibleName(tr("Validation samples, with their masks and the latest predictions"));
    setFixedHeight(124);
    hide();
}

void MaskStrip::showRun(const RunData& run)
{
    if (std::exchange(m_previews, run.masks) == run.masks)
        return;
    m_pairs.clear();
    QStringList names;
    for (const MaskPreview& preview : run.masks ? run.masks->previews : std::vector<MaskPreview>()) {
        const MaskLegend legend(run.masks->resolved);
        const QImage picture = pictureOf(preview.picture);
        m_pairs.push_back({withMask(picture, preview.truth, legend), withMask(picture, preview.prediction, legend)});
        names << QString::fromStdString(preview.name);
    }
    setToolTip(plainToolTip(accessibleName() + ":\n" + names.join('\n')));
    setVisible(!m_pairs.empty());
    update();
}

void MaskStrip::paintEvent(QPaintEvent* event)
{
    QFrame::paintEvent(event);
    constexpr int narrowest = 64;
    QPainter painter(this);
    const QRect room =
        rect().adjusted(spacing::normal, spacing::normal, -spacing::normal, -fontMetrics().height() - spacing::tight);
    int left = room.left();
    for (const Pair& pair : m_pairs) {
        const QSize size =
            pair.truth.size().scaled(std::min(2 * room.height(), room.width() / 2), room.height(), Qt::KeepAspectRatio);
        const int step = std::max(size.width(), narrowest) + 2;
        if (left + 2 * step > room.right() + spacing::normal)
            break;
        for (const auto& [picture, caption] :
             {std::pair(pair.truth, tr("Truth")), {pair.prediction, tr("Predicted")}}) {
            paintPicture(painter, QRect({left, room.top()}, size), picture);
            painter.setPen(Theme::colours().mutedText);
            painter.drawText(QRect(left, room.bottom() + 2, step, fontMetrics().height()), Qt::AlignLeft, caption);
            left += step;
        }
        left += spacing::wide;
    }
}

} // namespace strata
