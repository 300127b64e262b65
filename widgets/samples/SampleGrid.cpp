#include "samples/SampleGrid.h"

#include "common/Controls.h"
#include "common/Grid.h"
#include "common/Theme.h"

#include <QPainter>
#include <QStyledItemDelegate>

#include <algorithm>
#include <cmath>

namespace strata {

namespace {

constexpr int gap = 10;
constexpr int captionHeight = 22;
constexpr int furtherCaptionHeight = 17;
constexpr int betweenPictures = 4;

double aspectOf(const Tile& tile)
{
    return 1.0 * tile.pictures.front().width() * tile.slices / tile.pictures.front().height();
}

/// Such as a text line: its pictures go below each other.
bool isWide(const Tile& tile)
{
    return aspectOf(tile) > 3;
}

int captionsHeight(const Tile& tile)
{
    return captionHeight + furtherCaptionHeight * std::max(static_cast<int>(tile.captions.size()) - 1, 0);
}

void paintBadge(QPainter& painter, const QRect& box, const QString& badge)
{
    if (badge.isEmpty())
        return;
    const QRect strip(box.topLeft(), QSize(box.width(), furtherCaptionHeight + 2));
    painter.fillRect(strip, Theme::colours().accent);
    painter.setPen(Theme::colours().onAccent);
    painter.drawText(strip, Qt::AlignCenter, painter.fontMetrics().elidedText(badge, Qt::ElideRight, strip.width()));
}

class TileDelegate : public QStyledItemDelegate {
public:
    explicit TileDelegate(SampleGrid* grid) : QStyledItemDelegate(grid), m_grid(grid) {}

    QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex&) const override { return m_grid->gridSize(); }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const Tile& tile = m_grid->tiles()[index.row()];
        const Colours& colours = Theme::colours();
        const QRect box = option.rect.adjusted(1, 1, 1 - gap, -gap / 2 - captionsHeight(tile));
        painter->save();
        if (tile.pictures.empty())
            paintText(*painter, box, tile);
        else
            paintPictures(*painter, tile, box);
        const bool focused = option.state & QStyle::State_HasFocus;
        QRect line(box.left(), box.bottom() + spacing::tight, box.width(), furtherCaptionHeight);
        painter->setFont(option.font);
        if (tile.captions.empty())
            paintCaption(*painter, line, {.text = tile.label, .colour = focused ? &Colours::accent : &Colours::text});
        for (const Caption& caption : tile.captions) {
            paintCaption(*painter, line, caption);
            line.translate(0, line.height());
        }
        // On a text line it would hide what is to be read, so there it takes the label's place.
        const bool isLine = !tile.pictures.empty() && isWide(tile);
        paintBadge(*painter, isLine ? box.translated(0, box.height() + 2) : box, m_grid->badge(index.row()));
        const bool isSelected = option.state & QStyle::State_Selected;
        painter->setPen(QPen(colours.accent, isSelected ? 3 : 1));
        if (focused || isSelected)
            painter->drawRect(box.adjusted(-1, -1, 0, 0));
        painter->restore();
    }

private:
    void paintPictures(QPainter& painter, const Tile& tile, const QRect& box) const
    {
        const int count = static_cast<int>(tile.pictures.size());
        const QPoint step = isWide(tile) ? QPoint(0, (box.height() + betweenPictures) / count)
                                         : QPoint((box.width() + betweenPictures) / count, 0);
        QRect target(box.topLeft(), box.bottomRight() - step * (count - 1));
        for (const QImage& picture : tile.pictures) {
            paintPicture(painter, target, sliceOf(picture, m_grid->slice(), tile.slices));
            target.translate(step);
        }
    }

    const SampleGrid* m_grid;
};

} // namespace

SampleGrid::SampleGrid(QWidget* parent) : QListWidget(parent)
{
    setItemDelegate(new TileDelegate(this));
    makeGrid(*this);
    setSelectionMode(ExtendedSelection);
}

void SampleGrid::setTiles(std::vector<Tile> tiles)
{
    clearSelection();
    while (count() > std::ssize(tiles))
        delete takeItem(count() - 1);
    m_tiles = std::move(tiles);
    for (int at = 0; at < std::ssize(m_tiles); ++at) {
        const Tile& tile = m_tiles[at];
        QListWidgetItem* shown = at < count() ? item(at) : new QListWidgetItem(this);
        const QString words = tile.unreadable ? tile.text : tile.label + '\n' + tile.name;
        shown->setText(tile.label);
        shown->setData(Qt::AccessibleTextRole, words);
        shown->setToolTip(plainToolTip(words));
    }
    fitGrid();
    viewport()->update();
}

void SampleGrid::setSlice(int slice)
{
    m_slice = slice;
    viewport()->update();
}

void SampleGrid::setSide(int side)
{
    m_side = side;
    fitGrid();
}

void SampleGrid::resizeEvent(QResizeEvent* event)
{
    fitGrid();
    QListWidget::resizeEvent(event);
}

void SampleGrid::fitGrid()
{
    const auto widthNear = [this](double wanted) { return columnWidth(*this, wanted + gap); };
    const auto typical = std::ranges::find(m_tiles, false, &Tile::unreadable);
    QSize cell(widthNear(150), m_side);
    if (typical != m_tiles.end() && typical->pictures.empty()) {
        cell.setHeight(static_cast<int>(typical->text.count('\n') + 1) * fontMetrics().lineSpacing() + 12);
    } else if (typical != m_tiles.end()) {
        const double aspect = std::clamp(aspectOf(*typical), 0.4, 40.0);
        const int pictures = static_cast<int>(typical->pictures.size());
        const int across = isWide(*typical) ? 1 : pictures;
        cell.setWidth(widthNear(isWide(*typical) ? 30 * aspect : m_side * across * std::sqrt(aspect)));
        const double height = (cell.width() - gap - betweenPictures * (across - 1)) / (across * aspect);
        const int down = pictures / across;
        cell.setHeight(static_cast<int>(std::lround(height)) * down + betweenPictures * (down - 1));
    }
    const int captions = typical == m_tiles.end() ? captionHeight : captionsHeight(*typical);
    setGridSize(cell + QSize(0, captions + gap / 2 + 1));
}

} // namespace strata
