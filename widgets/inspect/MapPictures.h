#pragma once

#include "samples/Tile.h"

/// A network's inner values as pictures. Any thread may make them.
namespace strata {

/// One for each of a layer's first channels, from its own lowest value to its highest. A sequence gives a single
/// tile, with a row for each channel.
std::vector<Tile> featureTiles(const Tensor& features);

/// Each by its own largest weight, with 0 as middle grey. Three channels are colour; any others lie side by side.
std::vector<Tile> filterTiles(const std::vector<Tensor>& filters);

/// From the map's lowest share to its highest, in blocks over the sample's first picture. With no sample, it is alone.
Tile attentionTile(const Tensor& map, const Tile* sample, const QString& label);

/// The sample's picture in grey, glowing where `heat` is high.
QImage heatOver(const QImage& picture, const Tensor& heat);

} // namespace strata
