#include "dataset/Tiles.h"

#include "core/Error.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace strata {

namespace {

constexpr int valuesShown = 6;

int level(float value)
{
    return std::isfinite(value) ? static_cast<int>(std::lround(255 * std::clamp(value, 0.0F, 1.0F))) : 0;
}

/// Three channels or more are colour; otherwise the first is shown.
QImage pictureOf(const Tensor& tensor)
{
    const int channels = tensor.shape.back();
    const int width = tensor.shape[tensor.shape.size() - 2];
    QImage picture(width, static_cast<int>(std::ssize(tensor.values) / channels / width), QImage::Format_RGB32);
    const int step = channels >= 3 ? 1 : 0;
    const float* value = tensor.values.data();
    for (int y = 0; y < picture.height(); ++y) {
        auto* line = reinterpret_cast<QRgb*>(picture.scanLine(y));
        for (int x = 0; x < width; ++x, value += channels)
            line[x] = qRgb(level(value[0]), level(value[step]), level(value[step + step]));
    }
    return picture;
}

/// Steps run to the right and features down, from black at the lowest value to white at the highest.
QImage sequencePicture(const Tensor& tensor)
{
    const auto [low, high] = std::ranges::minmax(tensor.values);
    QImage picture(tensor.shape[0], tensor.shape[1], QImage::Format_RGB32);
    for (int at = 0; at < std::ssize(tensor.values); ++at) {
        const int grey = level((tensor.values[at] - low) / (high - low));
        picture.setPixel(at / tensor.shape[1], at % tensor.shape[1], qRgb(grey, grey, grey));
    }
    return picture;
}

/// A line for each, with a tab between its name and its value.
QString valuesOf(const Tensor& tensor, const std::vector<std::string>& names)
{
    QStringList lines;
    for (std::size_t at = 0; at < tensor.values.size() && at < valuesShown; ++at) {
        const QString name =
            at < names.size() ? QString::fromStdString(names[at]).simplified() : QString::number(at + 1);
        lines << name + '\t' + QString::number(tensor.values[at], 'g', 5);
    }
    if (tensor.values.size() > valuesShown)
        lines.last() = "…\t";
    return lines.join('\n');
}

Tile readTile(const Dataset& dataset, std::int64_t index, const TileRequest& request)
{
    const Preview preview = dataset.preview(dataset.split(request.split), index,
                                            request.augment.value_or(std::vector<Settings>()), request.draw);
    const Shape& shape = preview.plain.shape;
    Tile tile{.label = QString::fromStdString(preview.label),
              .name = QString::fromStdString(preview.name),
              .shape = shape,
              .slices = shape.size() == 4 ? shape.front() : 1};
    if (shape.size() == 1) {
        tile.text = valuesOf(preview.plain, dataset.resolved().train.options.texts("feature_columns"));
        return tile;
    }
    const auto draw = shape.size() == 2 ? sequencePicture : pictureOf;
    tile.pictures.push_back(draw(preview.plain));
    if (request.augment)
        tile.pictures.push_back(draw(preview.augmented));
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
    }
    return tiles;
}

} // namespace strata
