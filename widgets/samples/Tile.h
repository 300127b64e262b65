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

} // namespace strata
