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

/// Of a sequence, or of a picture or a volume with values from 0 to 1.
QImage pictureOf(const Tensor& tensor);

/// With the plain picture alone. `resolved` names a table's columns.
Tile tileOf(const Preview& preview, const Data& resolved);

} // namespace strata
