#pragma once

#include "data/Dataset.h"

#include <QImage>

namespace strata {

/// One sample, ready to be drawn.
struct Tile {
    QString label;
    QString name;
    Shape shape;
    /// As it is and, where that is wanted, augmented. A volume's slices lie below each other.
    std::vector<QImage> pictures;
    int slices = 1;
    /// Stands in for the pictures: a table's values, or why the sample cannot be read.
    QString text;
    bool unreadable = false;
};

struct TileRequest {
    Split split = Split::Train;
    /// Only samples of this class, or all with -1.
    int onlyClass = -1;
    int count = 0;
    /// Each round gives other samples, spread over the whole split.
    std::int64_t round = 0;
    /// With these, each tile has a second picture.
    std::optional<std::vector<Settings>> augment;
    std::uint64_t draw = 0;
};

/// Slow: reads the samples.
std::vector<Tile> readTiles(const Dataset& dataset, const TileRequest& request, const Progress& progress);

} // namespace strata
