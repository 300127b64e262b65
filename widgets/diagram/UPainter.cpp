#include "diagram/UPainter.h"

#include "common/Theme.h"
#include "diagram/DiagramText.h"
#include "diagram/Drawing.h"
#include "layers/LayerType.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace strata {

namespace {

constexpr double figureMargin = 18;
constexpr double leastFigureWidth = 560;
constexpr double labelHeight = 16;
constexpr double captionGap = 12;
constexpr double longestCaption = 170;
constexpr double stepLength = 30;
constexpr double levelGap = 50;
/// The arms stand at least this far apart, which leaves room for the label of the lowest skip.
constexpr double leastBottomWidth = 170;
constexpr double legendArrow = 26;

double barWidth(int channels)
{
    return channels == 0 ? 0 : std::min(60.0, std::round(3 + 1.5 * std::sqrt(channels)));
}

double barHeight(int level)
{
    return 2 * std::round(std::max(9.0, 52 * std::pow(0.68, level)));
}

void drawArrow(QPainter& painter, const QLineF& line, const QColor& colour)
{
    QLineF shaft = line;
    shaft.setLength(line.length() - 5);
    painter.setPen(drawing::linePen(colour, 2));
    painter.drawLine(shaft);
    drawing::drawArrowHead(painter, line, colour, 7.5);
}

QRectF labelAt(double middle, double top)
{
    return {middle - longestCaption / 2, top, longestCaption, labelHeight};
}

} // namespace

UPainter::UPainter(UShape shape, const QFont& font)
    : m_shape(std::move(shape)),
      m_font(drawing::inPixels(font, -1)),
      m_nameFont(drawing::weighted(drawing::inPixels(font), QFont::DemiBold))
{
    findStages();
    placeBars();
    double width = leastFigureWidth;
    for (const Stage& stage : m_stages)
        width = std::max(width, bar(stage.last).right() + captionGap + captionWidth(stage) + figureMargin);

    for (const UShape::FeatureMap& map : m_shape.maps) {
        if (!map.step.isEmpty() && !m_steps.contains(map.step))
            m_steps << map.step;
    }
    QPointF corner(figureMargin, bar(m_stages[m_bottom].first).bottom() + 4 * labelHeight);
    for (const QString& entry : m_steps + QStringList{tr("skip")}) {
        const double needed = std::min(legendArrow + drawing::textWidth(m_font, entry), width - 2 * figureMargin);
        if (corner.x() + needed > width - figureMargin)
            corner = {figureMargin, corner.y() + labelHeight + spacing::tight};
        m_legend.emplace_back(corner, QSizeF(needed, labelHeight));
        corner.rx() += needed + spacing::section;
    }
    m_size = QSizeF(width, corner.y() + labelHeight + figureMargin).toSize();
}

void UPainter::findStages()
{
    const std::vector<UShape::FeatureMap>& maps = m_shape.maps;
    for (int map = 0; map < std::ssize(maps); ++map) {
        if (map == 0 || maps[map].level != maps[map - 1].level)
            m_stages.push_back({.first = map});
        m_stages.back().last = map;
        if (map > 0 && maps[map].level > maps[map - 1].level)
            m_bottom = static_cast<int>(m_stages.size()) - 1;
    }
    for (Stage& stage : m_stages) {
        // The first map comes from the level before, unless it is the only one.
        QStringList names;
        for (int map = std::min(stage.first + 1, stage.last); map <= stage.last; ++map)
            names << maps[map].name;
        names.removeDuplicates();
        stage.name = names.size() > 2 ? tr("%1 … %2").arg(names.first(), names.last()) : names.join(", ");
        const Shape& last = maps[stage.last].shape;
        stage.resolution = DiagramText::shape({last.begin(), last.end() - (last.size() > 1 ? 1 : 0)});
    }
}

void UPainter::placeBars()
{
    std::vector<double> tops{3 * labelHeight};
    while (std::ssize(tops) <= m_shape.maps[m_stages[m_bottom].first].level)
        tops.push_back(tops.back() + barHeight(static_cast<int>(tops.size()) - 1) + levelGap);

    const Stage& bottom = m_stages[m_bottom];
    const int bottomSteps = bottom.last - bottom.first;
    double middle = 0;
    for (int map = 0; map < std::ssize(m_shape.maps); ++map) {
        const UShape::FeatureMap& shown = m_shape.maps[map];
        const double width = barWidth(shown.shape.back() - copiedChannels(map));
        if (map > 0 && shown.level == m_shape.maps[map - 1].level) {
            const bool isAtTheBottom = map > bottom.first && map <= bottom.last;
            middle = std::max(m_bars.back().right() + stepLength + width / 2,
                              isAtTheBottom ? middle + leastBottomWidth / bottomSteps : 0);
        } else if (bottomSteps == 0 && (map == bottom.first || map == bottom.last + 1)) {
            middle += leastBottomWidth / 2;
        }
        m_bars.emplace_back(std::round(middle - width / 2), tops[shown.level], width, barHeight(shown.level));
    }

    double left = 0;
    for (int stage = 0; stage < m_bottom; ++stage)
        left = std::min(left, bar(m_stages[stage].first).left() - captionGap - captionWidth(m_stages[stage]));
    for (QRectF& placed : m_bars)
        placed.translate(figureMargin - left, 0);
}

double UPainter::captionWidth(const Stage& stage) const
{
    return std::min(longestCaption,
                    std::max(drawing::textWidth(m_nameFont, stage.name), drawing::textWidth(m_font, stage.resolution)));
}

bool UPainter::runsStraight(const UShape::Skip& skip) const
{
    return std::ranges::count(m_stages, skip.source, &Stage::last) > 0 &&
           std::ranges::count(m_stages, skip.reader, &Stage::first) > 0;
}

int UPainter::copiedChannels(int map) const
{
    int channels = 0;
    for (const UShape::Skip& skip : m_shape.skips) {
        if (skip.reader == map && skip.mode == "concat" && runsStraight(skip))
            channels += skip.shape.back();
    }
    return channels < m_shape.maps[map].shape.back() ? channels : 0;
}

QRectF UPainter::wholeBar(int map) const
{
    return bar(map).adjusted(-barWidth(copiedChannels(map)), 0, 0, 0);
}

QColor UPainter::stepColour(const QString& step) const
{
    return Theme::seriesColour(static_cast<int>(m_steps.indexOf(step)));
}

void UPainter::paint(QPainter& painter) const
{
    painter.setRenderHint(QPainter::Antialiasing);
    for (int map = 0; map < std::ssize(m_bars); ++map) {
        paintMap(painter, map);
        if (map > 0)
            paintStep(painter, map);
    }
    for (const UShape::Skip& skip : m_shape.skips)
        paintSkip(painter, skip);
    for (int stage = 0; stage < std::ssize(m_stages); ++stage)
        paintCaption(painter, stage);
    paintLegend(painter);
}

void UPainter::paintMap(QPainter& painter, int map) const
{
    const Colours& colours = Theme::colours();
    const bool isEnd = map == 0 || map + 1 == std::ssize(m_bars);
    const QColor colour = Theme::familyColour(isEnd ? LayerFamily::Container : LayerFamily::Convolution);
    const QRectF whole = wholeBar(map);
    if (whole != bar(map)) {
        painter.setPen(QPen(colours.mutedText, 1));
        painter.setBrush(blend(colour, colours.surface, 0.1));
        painter.drawRoundedRect(whole.adjusted(0.5, 0.5, -0.5, -0.5), 2, 2);
    }
    painter.setPen(QPen(colour, 1));
    painter.setBrush(blend(colour, colours.surface, 0.55));
    painter.drawRoundedRect(bar(map).adjusted(0.5, 0.5, -0.5, -0.5), 2, 2);
    drawing::drawText(painter, labelAt(whole.center().x(), whole.top() - labelHeight - 1),
                      QString::number(m_shape.maps[map].shape.back()), m_font, colours.text, Qt::AlignHCenter);
    // Beneath a bar that is alone on its level, there is an arrow.
    if (const Stage& stage = map == 0 ? m_stages.front() : m_stages.back(); isEnd && stage.first < stage.last)
        drawing::drawText(painter, labelAt(whole.center().x(), whole.bottom() + 2),
                          map == 0 ? tr("input") : tr("output"), m_font, colours.mutedText, Qt::AlignHCenter);
}

void UPainter::paintStep(QPainter& painter, int map) const
{
    const QRectF from = bar(map - 1);
    const QRectF to = bar(map);
    const double clear = spacing::tight;
    QLineF line(from.right() + clear, to.center().y(), to.left() - clear, to.center().y());
    // Only a bar that is alone at the bottom stands aside, and its arrows slant.
    const bool slants = std::abs(from.center().x() - to.center().x()) > 2;
    const double x = to.center().x();
    if (to.top() > from.top() && slants)
        line.setP1({from.center().x(), from.bottom() + clear});
    else if (to.top() > from.top())
        line = {x, from.bottom() + clear, x, to.top() - labelHeight - clear};
    else if (to.top() < from.top() && slants)
        line = {line.x1(), from.center().y(), x, to.bottom() + clear};
    else if (to.top() < from.top())
        line = {x, from.top() - labelHeight - clear, x, to.bottom() + clear};
    drawArrow(painter, line, stepColour(m_shape.maps[map].step));
}

void UPainter::paintSkip(QPainter& painter, const UShape::Skip& skip) const
{
    const Colours& colours = Theme::colours();
    const QColor colour = blend(colours.mutedText, colours.surface, 0.75);
    const QRectF from = bar(skip.source);
    const QRectF to = wholeBar(skip.reader);
    const QString words = skip.via.isEmpty() ? skip.mode : tr("%1, by way of %2").arg(skip.mode, skip.via);
    const QString shape = DiagramText::shape(skip.shape);
    QLineF line(from.right() + spacing::tight, to.center().y(), to.left() - spacing::tight, to.center().y());
    const auto label = [&](double top, const QString& text, const QColor& ink) {
        drawing::drawText(painter, {line.x1(), top, line.dx(), labelHeight}, text, m_font, ink, Qt::AlignHCenter);
    };
    if (!runsStraight(skip)) {
        const double foot = from.top() - labelHeight - 2;
        line = {from.center().x(), foot - 13, to.center().x(), foot - 13};
        painter.setPen(drawing::linePen(colour, 2));
        painter.drawPolyline(QPolygonF({{line.x1(), foot}, line.p1(), line.p2()}));
        drawArrow(painter, {line.p2(), {line.x2(), foot}}, colour);
        label(line.y1() - labelHeight - 1, tr("%1, %2").arg(shape, words), colours.mutedText);
        return;
    }
    label(line.y1() - labelHeight - 2, shape, colours.text);
    label(line.y1() + 2, words, colours.mutedText);
    if (to == bar(skip.reader)) {
        painter.setPen(drawing::linePen(colours.mutedText));
        painter.setBrush(colours.surface);
        drawing::drawMergeSign(painter, line.p2() - QPointF(6, 0), skip.mode);
        line.setLength(line.length() - 16);
    }
    drawArrow(painter, line, colour);
}

void UPainter::paintCaption(QPainter& painter, int stage) const
{
    const Stage& shown = m_stages[stage];
    const QRectF bars = bar(shown.first) | bar(shown.last);
    QRectF box(bars.right() + captionGap, bars.center().y() - labelHeight, longestCaption, labelHeight);
    Qt::Alignment alignment = Qt::AlignLeft;
    if (stage < m_bottom) {
        box.moveRight(bars.left() - captionGap);
        alignment = Qt::AlignRight;
    } else if (stage == m_bottom) {
        box = labelAt(bars.center().x(), bars.bottom() + spacing::normal);
        alignment = Qt::AlignHCenter;
    }
    drawing::drawText(painter, box, shown.name, m_nameFont, Theme::colours().text, alignment);
    drawing::drawText(painter, box.translated(0, labelHeight), shown.resolution, m_font, Theme::colours().mutedText,
                      alignment);
}

void UPainter::paintLegend(QPainter& painter) const
{
    const Colours& colours = Theme::colours();
    for (int entry = 0; entry < std::ssize(m_legend); ++entry) {
        const QRectF box = m_legend[entry];
        const bool isSkip = entry == m_steps.size();
        const QPointF start(box.left(), box.center().y());
        drawArrow(painter, {start, start + QPointF(legendArrow - 6, 0)},
                  isSkip ? blend(colours.mutedText, colours.surface, 0.75) : stepColour(m_steps[entry]));
        drawing::drawText(painter, box.adjusted(legendArrow, 0, 0, 0), isSkip ? tr("skip") : m_steps[entry], m_font,
                          colours.text);
    }
}

} // namespace strata
