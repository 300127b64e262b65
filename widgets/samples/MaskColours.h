#pragma once

#include "experiment/Data.h"

#include <QImage>

#include <span>

namespace strata {

/// How the classes of masks are named and drawn.
struct MaskLegend {
    MaskLegend() = default;
    explicit MaskLegend(const Data& resolved);

    QStringList names;
    /// The masks' own, where they have any. The background's is transparent.
    std::vector<QRgb> colours;
    /// What an eraser leaves: the background, or else no label where the data has a value for that.
    PixelClass blank = 0;

    QRgb colourOf(PixelClass label) const { return label >= 0 && label < std::ssize(colours) ? colours[label] : 0; }
    QString nameOf(PixelClass label) const;
};

/// The usual share of a mask's colour over its picture.
constexpr double maskOpacity = 0.45;

/// A transparent colour leaves the pixel as it is.
QRgb tinted(QRgb pixel, QRgb colour, double opacity);

/// `mask` has a class for each of the picture's pixels, or is empty.
QImage withMask(QImage picture, std::span<const PixelClass> mask, const MaskLegend& legend);

} // namespace strata
