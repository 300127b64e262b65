#include "inspect/MapPictures.h"

#include "evaluation/Explanation.h"

#include <QCoreApplication>

#include <algorithm>
#include <array>
#include <span>

namespace strata {
namespace {

constexpr int mostTiles = 512;

/// From dark to bright, so that it also reads without colour.
QColor glow(double level)
{
    static constexpr std::array<QRgb, 5> stops{0x07051a, 0x57106e, 0xbc3754, 0xf98e09, 0xfcf6a0};
    const double place = (level > 0 ? std::min(level, 1.0) : 0) * (stops.size() - 1);
    const auto below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
    return blend(stops[below + 1], stops[below], place - static_cast<double>(below));
}

QImage glowing(QImage grey)
{
    static const QList<QRgb> palette = [] {
        QList<QRgb> colours;
        for (int level = 0; level <= 255; ++level)
            colours << glow(level / 255.0).rgb();
        return colours;
    }();
    for (QRgb& pixel : std::span(reinterpret_cast<QRgb*>(grey.bits()), grey.sizeInBytes() / sizeof(QRgb)))
        pixel = palette[qRed(pixel)];
    return grey;
}

Tensor channelOf(const Tensor& tensor, int channel)
{
    Tensor one{.shape = tensor.shape};
    one.shape.back() = 1;
    for (std::size_t at = channel; at < tensor.values.size(); at += tensor.shape.back())
        one.values.push_back(tensor.values[at]);
    return one;
}

/// From [..., width, channels] to [..., channels × width, 1].
Tensor sideBySide(const Tensor& tensor)
{
    const std::size_t channels = tensor.shape.back();
    const std::size_t width = tensor.shape.end()[-2];
    Tensor wide = tensor;
    wide.shape.back() = 1;
    wide.shape.end()[-2] = static_cast<int>(channels * width);
    for (std::size_t at = 0; at < tensor.values.size(); ++at) {
        const std::size_t within = at % (channels * width);
        wide.values[at - within + within % channels * width + within / channels] = tensor.values[at];
    }
    return wide;
}

/// Spreads the values from 0 to 1, and returns the lowest and the highest that there were.
std::pair<float, float> stretch(Tensor& map)
{
    const auto [low, high] = std::ranges::minmax(map.values);
    for (float& value : map.values)
        value = high > low ? (value - low) / (high - low) : 0;
    return {low, high};
}

Tile mapTile(const Tensor& tensor, const QImage& picture, const QString& label, float low, float high)
{
    return {.label = label,
            .name =
                QCoreApplication::translate("MapPictures", "From %1 to %2").arg(low, 0, 'g', 3).arg(high, 0, 'g', 3),
            .shape = tensor.shape,
            .pictures = {picture},
            .slices = tensor.shape.size() == 4 ? tensor.shape.front() : 1};
}

} // namespace

std::vector<Tile> featureTiles(const Tensor& features)
{
    if (features.values.empty())
        return {};
    if (features.shape.size() == 2) {
        const auto [low, high] = std::ranges::minmax(features.values);
        const QString label = QCoreApplication::translate("MapPictures", "Steps across, channels down");
        return {mapTile(features, glowing(pictureOf(features)), label, low, high)};
    }
    std::vector<Tile> tiles;
    for (int channel = 0; channel < std::min(features.shape.back(), mostTiles); ++channel) {
        Tensor map = channelOf(features, channel);
        const auto [low, high] = stretch(map);
        tiles.push_back(mapTile(map, glowing(pictureOf(map)), QString::number(channel), low, high));
    }
    return tiles;
}

std::vector<Tile> filterTiles(const std::vector<Tensor>& filters)
{
    std::vector<Tile> tiles;
    for (int index = 0; index < std::min<int>(std::ssize(filters), mostTiles); ++index) {
        const Tensor& filter = filters[index];
        Tensor shown = filter.shape.size() > 2 && filter.shape.back() != 3 ? sideBySide(filter) : filter;
        const auto [low, high] = std::ranges::minmax(shown.values);
        const float largest = std::max(-low, high);
        for (float& value : shown.values)
            value = 0.5F + (largest > 0 ? value / (2 * largest) : 0);
        tiles.push_back(mapTile(filter, pictureOf(shown), QString::number(index), low, high));
    }
    return tiles;
}

Tile attentionTile(const Tensor& map, const Tile* sample, const QString& label)
{
    Tensor heat = map;
    const auto [low, high] = stretch(heat);
    if (!sample)
        return mapTile(heat, glowing(pictureOf(heat)), label, low, high);
    heat = inBlocksOver(sample->shape, heat);
    return mapTile(heat, heatOver(sample->pictures.front(), heat), label, low, high);
}

QImage heatOver(const QImage& picture, const Tensor& heat)
{
    QImage result(picture.size(), QImage::Format_RGB32);
    // A sequence has one value for each step, which is a column of its picture.
    const std::size_t rowStep = heat.shape.size() == 2 ? 0 : picture.width();
    for (int y = 0; y < picture.height(); ++y) {
        const auto* from = reinterpret_cast<const QRgb*>(picture.constScanLine(y));
        auto* to = reinterpret_cast<QRgb*>(result.scanLine(y));
        for (int x = 0; x < picture.width(); ++x) {
            const int grey = qGray(from[x]);
            to[x] = blend(glow(heat.values[y * rowStep + x]), qRgb(grey, grey, grey), 0.6).rgb();
        }
    }
    return result;
}

} // namespace strata
