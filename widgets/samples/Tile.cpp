#include "samples/Tile.h"
#include "core/Error.h"
#include "samples/MaskColours.h"

#include <QCoreApplication>
#include <QPainter>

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

/// What a column held, from its `inputs`.
QString cellOf(const Feature& feature, std::span<const float> inputs)
{
    if (feature.flagsGaps && inputs.back() != 0)
        return QCoreApplication::translate("Tile", "missing");
    if (!feature.categories)
        return QString::number(inputs.front(), 'g', 7);
    const auto hot = std::ranges::max_element(inputs) - inputs.begin();
    return hot < std::ssize(*feature.categories) ? QString::fromStdString((*feature.categories)[hot]).simplified()
                                                 : QCoreApplication::translate("Tile", "other");
}

/// A line for each column, with a tab between its name and its value.
QString valuesOf(std::span<const float> inputs, const Data& resolved)
{
    const std::vector<std::string> names = resolved.train.options.texts("feature_columns");
    const std::size_t columns = resolved.features.empty() ? inputs.size() : resolved.features.size();
    QStringList lines;
    for (std::size_t at = 0; at < columns && at < valuesShown; ++at) {
        const Feature feature = resolved.features.empty()
                                    ? Feature{.column = at < names.size() ? names[at] : std::to_string(at + 1)}
                                    : resolved.features[at];
        if (feature.width() > std::ssize(inputs))
            break;
        lines << QString::fromStdString(feature.column).simplified() + '\t' +
                     cellOf(feature, inputs.first(feature.width()));
        inputs = inputs.subspan(feature.width());
    }
    if (lines.size() == valuesShown && columns > valuesShown)
        lines.last() = "…\t";
    return lines.join('\n');
}

} // namespace

void Tile::identify(const Dataset& dataset, std::uint32_t datasetRow)
{
    row = datasetRow;
    file = dataset.fileOf(datasetRow);
    if (!dataset.isSynthetic())
        correction = dataset.correctionOf(datasetRow);
}

QImage pictureOf(const Tensor& tensor)
{
    return tensor.shape.size() == 2 ? sequencePicture(tensor) : gridPicture(tensor);
}

QImage sliceOf(const QImage& picture, int slice, int slices)
{
    const int height = picture.height() / slices;
    return picture.copy(0, std::min(slice, slices - 1) * height, picture.width(), height);
}

void paintPicture(QPainter& painter, const QRect& target, const QImage& picture)
{
    const QSize size = target.size() * painter.device()->devicePixelRatioF();
    const auto way = size.width() >= 2 * picture.width() ? Qt::FastTransformation : Qt::SmoothTransformation;
    painter.drawImage(target, picture.scaled(size, Qt::IgnoreAspectRatio, way));
    painter.setPen(Theme::colours().border);
    painter.drawRect(target.adjusted(0, 0, -1, -1));
}

void paintText(QPainter& painter, const QRect& box, const Tile& tile)
{
    const Colours& colours = Theme::colours();
    painter.fillRect(box, tile.unreadable ? blend(colours.error, colours.surface, 0.1) : colours.window);
    QRect line = box.adjusted(8, 5, -8, -5);
    if (tile.unreadable) {
        painter.setPen(colours.error);
        painter.drawText(line, Qt::AlignCenter | Qt::TextWordWrap,
                         QCoreApplication::translate("Tile", "Cannot be read"));
        return;
    }
    painter.setFont(Theme::numberFont());
    const QFontMetrics metrics = painter.fontMetrics();
    for (const QString& entry : tile.text.split('\n')) {
        const QString value = metrics.elidedText(entry.section('\t', 1), Qt::ElideRight, line.width() * 2 / 3);
        const int room = line.width() - metrics.horizontalAdvance(value) - 8;
        painter.setPen(colours.mutedText);
        painter.drawText(line, Qt::AlignLeft, metrics.elidedText(entry.section('\t', 0, 0), Qt::ElideRight, room));
        painter.setPen(colours.text);
        painter.drawText(line, Qt::AlignRight, value);
        line.setTop(line.top() + metrics.lineSpacing());
    }
}

Tile tileOf(const Preview& preview, const Data& resolved)
{
    const Shape& shape = preview.plain.shape;
    Tile tile{.label = QString::fromStdString(preview.label),
              .name = QString::fromStdString(preview.name),
              .shape = shape,
              .slices = shape.size() == 4 ? shape.front() : 1};
    if (shape.size() == 1)
        tile.text = valuesOf(preview.plain.values, resolved);
    else
        tile.pictures.push_back(withMask(pictureOf(preview.plain), preview.plainMask, MaskLegend(resolved)));
    return tile;
}

Tile tileOf(const Dataset& dataset, std::uint32_t row)
{
    Tile tile;
    try {
        tile = tileOf(dataset.preview({.rows = {row}}, 0), dataset.resolved());
    } catch (const InputError& error) {
        tile = {.text = QString::fromUtf8(error.what()), .unreadable = true};
    }
    tile.identify(dataset, row);
    return tile;
}

} // namespace strata
