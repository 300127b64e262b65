#include "samples/Tile.h"

#include <algorithm>
#include <cmath>

namespace strata {

namespace {

constexpr int valuesShown = 6;

int level(float value)
{
    return std::isfinite(value) ? static_cast<int>(std::lround(255 * std::clamp(value, 0.0F, 1.0F))) : 0;
}

/// Three channels or more are colour; otherwise the first is shown.
QImage gridPicture(const Tensor& tensor)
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

} // namespace

QImage pictureOf(const Tensor& tensor)
{
    return tensor.shape.size() == 2 ? sequencePicture(tensor) : gridPicture(tensor);
}

Tile tileOf(const Preview& preview, const Data& resolved)
{
    const Shape& shape = preview.plain.shape;
    Tile tile{.label = QString::fromStdString(preview.label),
              .name = QString::fromStdString(preview.name),
              .shape = shape,
              .slices = shape.size() == 4 ? shape.front() : 1};
    if (shape.size() == 1)
        tile.text = valuesOf(preview.plain, resolved.train.options.texts("feature_columns"));
    else
        tile.pictures.push_back(pictureOf(preview.plain));
    return tile;
}

} // namespace strata
