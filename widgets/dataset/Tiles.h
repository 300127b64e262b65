#pragma once

#include "samples/Tile.h"

namespace strata {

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
