#include "models/Treemap.h"

#include "common/Theme.h"

#include <QKeyEvent>
#include <QPainter>

#include <algorithm>
#include <numeric>

namespace strata {
namespace {

/// The worst ratio of sides in a strip of tiles, given their areas, that lies along `side`.
double worstRatio(double largest, double smallest, double sum, double side)
{
    const double squared = sum * sum / (side * side);
    return std::max(largest / squared, squared / smallest);
}

/// A block that holds nothing but another container has nothing to show of its own.
const Part& contentOf(const Part& container)
{
    const Part* content = &container;
    while (content->parts.size() == 1 && !content->parts.front().parts.empty())
        content = &content->parts.front();
    return *content;
}

} // namespace

// The squarified layout of Bruls, Huizing and van Wijk.
std::vector<QRectF> tile(const std::vector<Part>& parts, QRectF area)
{
    std::vector<QRectF> tiles(parts.size());
    if (area.isEmpty())
        return tiles;
    std::vector<std::size_t> order(parts.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t part) { return std::pair(-parts[part].amount, part); });
    const double total = std::accumulate(parts.begin(), parts.end(), 0.0, [](double sum, const Part& part) {
        return sum + static_cast<double>(part.amount);
    });
    const double scale = area.width() * area.height() / total;
    const auto size = [&](std::size_t rank) { return scale * static_cast<double>(parts[order[rank]].amount); };

    for (std::size_t first = 0, end = 1; first < order.size() && !area.isEmpty(); first = end++) {
        const bool column = area.width() >= area.height();
        const double side = column ? area.height() : area.width();
        double sum = size(first);
        while (end < order.size() && worstRatio(size(first), size(end), sum + size(end), side) <=
                                         worstRatio(size(first), size(end - 1), sum, side))
            sum += size(end++);
        const double depth = sum / side;
        QPointF corner = area.topLeft();
        for (std::size_t rank = first; rank < end; ++rank) {
            const double length = size(rank) / depth;
            tiles[order[rank]] = QRectF(corner, column ? QSizeF(depth, length) : QSizeF(length, depth));
            (column ? corner.ry() : corner.rx()) += length;
        }
        area.adjust(column ? depth : 0, column ? 0 : depth, 0, 0);
    }
    return tiles;
}

Treemap::Treemap(QWidget* parent) : PartChart(parent) {}

void Treemap::setModel(ChartedModel model, Measure measure)
{
    const std::string path = canGoOut() && model.name == m_model.name ? m_opened.back()->path : "";
    m_model = std::move(model);
    setAccessibleName(tr("Treemap of %1").arg(m_model.name));
    open(path, measure);
}

void Treemap::open(const std::string& path, Measure measure)
{
    const auto leadsThere = [&](const Part& part) {
        return !part.parts.empty() && (path + ".").starts_with(part.path + ".");
    };
    m_opened.clear();
    for (auto next = std::ranges::find_if(shown().parts, leadsThere); next != shown().parts.end();
         next = std::ranges::find_if(shown().parts, leadsThere))
        m_opened.push_back(&*next);
    reset(measure, shown());
    emit placeChanged();
}

const Part& Treemap::shown() const
{
    return contentOf(canGoOut() ? *m_opened.back() : m_model.whole);
}

QString Treemap::place() const
{
    return canGoOut() ? m_model.name + " › " + QString::fromStdString(m_opened.back()->path) : m_model.name;
}

void Treemap::goOut()
{
    open(m_opened.size() < 2 ? "" : m_opened[m_opened.size() - 2]->path, measure());
}

void Treemap::activate(const Cell& cell)
{
    if (cell.part->parts.empty())
        PartChart::activate(cell);
    else
        open(cell.part->path, measure());
}

void Treemap::keyPressEvent(QKeyEvent* event)
{
    if (canGoOut() && (event->key() == Qt::Key_Backspace || event->key() == Qt::Key_Escape))
        goOut();
    else
        PartChart::keyPressEvent(event);
}

std::vector<PartChart::Cell> Treemap::cellsIn(const QRectF& area) const
{
    const std::vector<Part>& parts = shown().parts;
    const std::vector<QRectF> tiles = tile(parts, area.adjusted(0, 0, 0, -lineHeight - 2));
    std::vector<Cell> found;
    found.reserve(parts.size());
    for (std::size_t part = 0; part < parts.size(); ++part)
        found.push_back({tiles[part], &parts[part], &m_model});
    return found;
}

void Treemap::paintTile(QPainter& painter, const Part& part, const QRectF& box) const
{
    const Colours& colours = Theme::colours();
    const QRectF inner = std::min(box.width(), box.height()) >= 3 ? box.adjusted(0, 0, -1, -1) : box;
    const auto write = [&](int line, const QString& text) {
        const QRectF room(inner.left() + spacing::tight, inner.top() + line * (lineHeight - 3),
                          inner.width() - 2 * spacing::tight, lineHeight);
        if (room.bottom() <= inner.bottom() && room.width() >= 2 * lineHeight)
            painter.drawText(room, Qt::AlignVCenter,
                             painter.fontMetrics().elidedText(text, Qt::ElideRight, static_cast<int>(room.width())));
    };
    if (part.parts.empty()) {
        painter.fillRect(inner, Theme::familyColour(part.family));
        painter.setPen(colours.onAccent);
        write(0, titleOf(part));
        write(1, amountText(part.amount));
        return;
    }

    QRectF content = inner;
    if (inner.width() >= 3 * lineHeight && inner.height() >= 2 * lineHeight) {
        const std::int64_t copies = part.parts.front().uses / part.uses;
        painter.fillRect(inner, colours.hover);
        painter.setPen(colours.text);
        write(0, titleOf(part) + (copies > 1 ? QString(" ×%1").arg(copies) : "") + "  " + amountText(part.amount));
        content.adjust(2, lineHeight, -1, -1);
    }
    const std::vector<Part>& inside = contentOf(part).parts;
    const std::vector<QRectF> tiles = tile(inside, content);
    for (std::size_t index = 0; index < inside.size(); ++index)
        paintTile(painter, inside[index], tiles[index]);
}

void Treemap::paintPlot(QPainter& painter, const QRectF& area) const
{
    for (const Cell& cell : cellsIn(area))
        paintTile(painter, *cell.part, cell.box);
    const QString caption =
        tr("%1 by area: %2 in %3").arg(nameOf(measure()), amountText(shown().amount, true), place());
    painter.setPen(Theme::colours().mutedText);
    painter.drawText(QRectF(area.left(), area.bottom() - lineHeight, area.width(), lineHeight), Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(caption, Qt::ElideRight, static_cast<int>(area.width())));
}

FigureData Treemap::figureData() const
{
    FigureData figure{.header = {tr("Model"), tr("Layer"), tr("Kind"), amountHeading()}};
    for (const Part& layer : layersOf(shown()))
        figure.rows.push_back({{m_model.name, QString::fromStdString(layer.path), nameOf(layer.family)},
                               {static_cast<double>(layer.amount)}});
    return figure;
}

} // namespace strata
