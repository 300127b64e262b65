#pragma once

#include "data/Dataset.h"
#include "samples/Caption.h"

#include <QImage>

namespace strata {

/// One sample, ready to be drawn.
struct Tile {
    QString label;
    QString name;
    /// Lines to show in place of the label.
    std::vector<Caption> captions;
    Shape shape;
    /// As it is and, where that is wanted, augmented. A volume's slices lie below each other.
    std::vector<QImage> pictures;
    int slices = 1;
    /// Stands in for the pictures: a table's values, or why the sample cannot be read.
    QString text;
    bool unreadable = false;
    /// The Dataset's number for it, where it has one.
    std::optional<std::uint32_t> row;
    /// Names it in the corrections. None if it cannot be corrected.
    std::optional<Correction> correction;
    /// The label that a model would give it.
    std::optional<std::string> suggestion;
    /// Empty for an item of an array or a row of a table.
    std::filesystem::path file;

    /// Makes it stand for a row of the data.
    void identify(const Dataset& dataset, std::uint32_t datasetRow);
};

/// Of a sequence, or of a picture or a volume with values from 0 to 1.
QImage pictureOf(const Tensor& tensor);

/// One of the slices that lie below each other in a picture. Past the last, it is the last.
QImage sliceOf(const QImage& picture, int slice, int slices);

/// Fills `target` and frames it. Enlarged pixels stay square, as the network sees them.
void paintPicture(QPainter& painter, const QRect& target, const QImage& picture);

/// A table's values, or why a sample cannot be read.
void paintText(QPainter& painter, const QRect& box, const Tile& tile);

/// With the plain picture alone. `resolved` names a table's columns.
Tile tileOf(const Preview& preview, const Data& resolved);
/// Slow: reads a row of the data. If it cannot, the tile says why.
Tile tileOf(const Dataset& dataset, std::uint32_t row);

} // namespace strata
