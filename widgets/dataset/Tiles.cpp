#include "dataset/Tiles.h"

#include "core/Error.h"
#include "samples/MaskColours.h"

#include <algorithm>
#include <numeric>

namespace strata {

namespace {

Tile readTile(const Dataset& dataset, std::int64_t index, const TileRequest& request)
{
    const Preview preview = dataset.preview(dataset.split(request.split), index,
                                            request.augment.value_or(std::vector<Settings>()), request.draw);
    Tile tile = tileOf(preview, dataset.resolved());
    if (!preview.plainMask.empty()) // Its classes show in the picture.
        tile.captions = {{tile.name.section('/', -1)}};
    if (request.augment && !tile.pictures.empty())
        tile.pictures.push_back(
            withMask(pictureOf(preview.augmented), preview.augmentedMask, MaskLegend(dataset.resolved())));
    return tile;
}

} // namespace

std::vector<Tile> readTiles(const Dataset& dataset, const TileRequest& request, const Progress& progress)
{
    const Subset& subset = dataset.split(request.split);
    std::vector<std::int64_t> candidates(subset.size());
    std::iota(candidates.begin(), candidates.end(), 0);
    if (request.onlyClass >= 0)
        std::erase_if(candidates,
                      [&](std::int64_t index) { return dataset.classOf(subset, index) != request.onlyClass; });

    const std::int64_t size = std::ssize(candidates);
    const std::int64_t count = std::min<std::int64_t>(request.count, size);
    // A source is often sorted by class. So one sample comes from each of `count` equal stretches, and the stretches
    // are visited in strides that put far ones side by side.
    std::int64_t stride = count * 5 / 8;
    while (std::gcd(stride, count) > 1)
        ++stride;
    std::vector<Tile> tiles;
    for (std::int64_t done = 0; done < count; ++done) {
        report(progress, "Reading samples", done, count);
        const std::int64_t at = done * stride % count;
        const std::int64_t first = at * size / count;
        const std::int64_t length = (at + 1) * size / count - first;
        try {
            tiles.push_back(readTile(dataset, candidates[first + request.round % length], request));
        } catch (const InputError& error) {
            tiles.push_back({.text = QString::fromUtf8(error.what()), .unreadable = true});
        }
        tiles.back().identify(dataset, subset.rows[candidates[first + request.round % length]]);
    }
    return tiles;
}

} // namespace strata
