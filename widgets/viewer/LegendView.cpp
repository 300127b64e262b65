#include "viewer/LegendView.h"

#include "common/Theme.h"
#include "viewer/PlaneView.h"

#include <QPainter>

namespace strata {
namespace {

constexpr int swatchSide = 10;
constexpr int mostLegendRows = 3;

} // namespace

LegendView::LegendView(const Scene* scene, QWidget* parent) : QWidget(parent), m_scene(scene)
{
    setFixedHeight(0);
    connect(scene, &Scene::sampleChanged, this, &LegendView::listEntries);
}

QStringList LegendView::names() const
{
    QStringList names;
    for (const Entry& entry : m_entries)
        names << entry.name;
    return names;
}

void LegendView::listEntries()
{
    if (!m_scene->sample())
        return;
    const MaskLegend& legend = m_scene->legend();
    std::vector<bool> occurs(legend.names.size());
    for (const Overlay overlay : {Overlay::Truth, Overlay::Prediction}) {
        for (const PixelClass label : m_scene->mask(overlay)) {
            if (label >= 0 && label < std::ssize(occurs))
                occurs[label] = true;
        }
    }
    constexpr int fewClasses = 12;
    m_entries.clear();
    for (int label = 0; label < legend.names.size(); ++label) {
        const QRgb colour = legend.colourOf(static_cast<PixelClass>(label));
        if (colour != 0 && (occurs[label] || legend.names.size() <= fewClasses))
            m_entries.push_back({legend.names[label], colour});
    }
    if (!m_scene->mask(Overlay::Truth).empty() && !m_scene->mask(Overlay::Prediction).empty()) {
        const bool hasBackground = legend.colourOf(0) == 0;
        if (hasBackground) {
            m_entries.push_back({tr("Error: missed"), missedColour});
            m_entries.push_back({tr("too much"), extraColour});
        }
        if (!hasBackground || legend.names.size() > 2)
            m_entries.push_back({hasBackground ? tr("wrong class") : tr("Error: wrong class"), confusedColour});
    }
    setAccessibleName(tr("Legend: %1").arg(names().join(", ")));
    layOut();
}

void LegendView::layOut()
{
    const int lineHeight = fontMetrics().height() + 2;
    QPoint next;
    for (Entry& entry : m_entries) {
        const int wanted = swatchSide + spacing::tight + fontMetrics().horizontalAdvance(entry.name);
        if (next.x() > 0 && next.x() + wanted > width())
            next = {0, next.y() + lineHeight};
        entry.box = QRect(next, QSize(wanted, lineHeight));
        next.rx() += wanted + spacing::wide;
    }
    setFixedHeight(m_entries.empty() ? 0 : std::min(next.y() + lineHeight, mostLegendRows * lineHeight));
    update();
}

void LegendView::resizeEvent(QResizeEvent*)
{
    layOut();
}

void LegendView::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.setPen(Theme::colours().text);
    for (const Entry& entry : m_entries) {
        painter.fillRect(entry.box.left(), entry.box.center().y() - swatchSide / 2 + 1, swatchSide, swatchSide,
                         QColor(entry.colour));
        painter.drawText(entry.box, Qt::AlignRight | Qt::AlignVCenter, entry.name);
    }
}

} // namespace strata
