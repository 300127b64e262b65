#include "samples/MaskColours.h"

#include <QColor>
#include <QCoreApplication>

#include <array>

namespace strata {
namespace {

/// They stand out against grey, and the first few differ under any common colour blindness.
QRgb classColour(int index)
{
    constexpr std::array<QRgb, 7> first{0xffe69f00, 0xff3aa7f0, 0xff00b884, 0xffe86fb4,
                                        0xfff0e442, 0xffe5482d, 0xff8f7bff};
    constexpr int goldenAngle = 137;
    return index < std::ssize(first) ? first[index] : QColor::fromHsv(index * goldenAngle % 360, 200, 240).rgb();
}

} // namespace

MaskLegend::MaskLegend(const Data& resolved)
{
    for (const std::string& name : resolved.maskValues.empty() ? std::vector<std::string>() : resolved.classes)
        names << QString::fromStdString(name);
    const QStringList backgrounds{"0", "background", "bg", "_background_", "none", "other"};
    const bool hasBackground = !names.isEmpty() && backgrounds.contains(names.front(), Qt::CaseInsensitive);
    blank = hasBackground || !resolved.ignoredValue() ? 0 : ignoredPixel;
    for (int label = 0; label < names.size() && label < std::ssize(resolved.maskValues); ++label) {
        const bool hasPalette = label < std::ssize(resolved.maskColours);
        const MaskValue own = hasPalette ? resolved.maskColours[label] : resolved.maskValues[label];
        if (hasBackground && label == 0)
            colours.push_back(0);
        else if (isColour(own))
            colours.push_back(qRgb(levelOf(own, 0), levelOf(own, 1), levelOf(own, 2)));
        else
            colours.push_back(classColour(hasPalette ? label + 1 : label - (hasBackground ? 1 : 0)));
    }
}

QString MaskLegend::nameOf(PixelClass label) const
{
    return label == ignoredPixel ? QCoreApplication::translate("MaskLegend", "unlabelled")
                                 : names.value(label, QString::number(label));
}

QRgb tinted(QRgb pixel, QRgb colour, double opacity)
{
    if (qAlpha(colour) == 0)
        return pixel;
    const auto mix = [&](int (*level)(QRgb)) {
        return level(pixel) + static_cast<int>(opacity * (level(colour) - level(pixel)));
    };
    return qRgb(mix(qRed), mix(qGreen), mix(qBlue));
}

QImage withMask(QImage picture, std::span<const PixelClass> mask, const MaskLegend& legend)
{
    if (std::ssize(mask) != qsizetype{picture.width()} * picture.height())
        return picture;
    auto label = mask.begin();
    for (int y = 0; y < picture.height(); ++y) {
        for (QRgb& pixel : std::span(reinterpret_cast<QRgb*>(picture.scanLine(y)), picture.width()))
            pixel = tinted(pixel, legend.colourOf(*label++), maskOpacity);
    }
    return picture;
}

} // namespace strata
