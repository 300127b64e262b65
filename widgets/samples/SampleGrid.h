#pragma once

#include "samples/Tile.h"

#include <QListWidget>

namespace strata {

/// Tiles in as many columns as fit.
class SampleGrid : public QListWidget {
    Q_OBJECT

public:
    explicit SampleGrid(QWidget* parent = nullptr);

    void setTiles(std::vector<Tile> tiles);
    const std::vector<Tile>& tiles() const { return m_tiles; }
    /// Which slice of volumes is shown.
    void setSlice(int slice);
    int slice() const { return m_slice; }
    /// The least width of a square picture.
    void setSide(int side);
    /// Gives the word that is stamped on a tile, if any. It is asked whenever the tile is painted.
    void setBadges(std::function<QString(const Tile&)> badges) { m_badges = std::move(badges); }
    QString badge(int tile) const { return m_badges ? m_badges(m_tiles[tile]) : QString(); }

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void fitGrid();

    std::vector<Tile> m_tiles;
    std::function<QString(const Tile&)> m_badges;
    int m_slice = 0;
    int m_side = 92;
};

} // namespace strata
