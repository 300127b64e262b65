#include "layers/Axes.h"

#include <algorithm>

namespace strata::layers {

Setting listSetting(std::string key, std::string label, std::vector<int> initial, Range range, std::string help)
{
    return setting::required(setting::make(SettingKind::Sizes, std::move(key), std::move(label), std::move(initial),
                                           range, std::move(help)));
}

std::vector<int> listOf(const Settings& settings, std::string_view key)
{
    if (const auto* list = std::get_if<std::vector<int>>(&settings.value(key)))
        return *list;
    return {static_cast<int>(settings.integer(key))};
}

int fromStart(std::int64_t index, std::int64_t count)
{
    return static_cast<int>(index < 0 ? index + count : index);
}

std::vector<int> axesOf(const Settings& settings, std::string_view key, const Shape& sample)
{
    std::vector<int> axes = listOf(settings, key);
    for (int& axis : axes)
        axis = fromStart(axis, std::ssize(sample));
    return axes;
}

std::vector<int> requireAxes(const LayerRule& layer, const std::string& key, const Problem::Fix& fix)
{
    std::vector<int> axes = axesOf(layer.settings, key, layer.input);
    if (axes.empty())
        reject(key, "It names no axis.", fix);
    for (std::size_t index = 0; index < axes.size(); ++index) {
        if (axes[index] < 0 || axes[index] > layer.spatialAxes())
            reject(key,
                   fmt::format("Its input {} has no axis {}. They count from 0.", formatShape(layer.input),
                               listOf(layer.settings, key)[index]),
                   fix);
        if (std::ranges::count(axes, axes[index]) > 1)
            reject(key, fmt::format("It names axis {} twice.", axes[index]), fix);
    }
    return axes;
}

Shape requireShape(const LayerRule& layer)
{
    Shape shape = listOf(layer.settings, "shape");
    if (shape.empty() || shape.size() > maxAxes || std::ranges::count(shape, 0) > 0)
        reject("shape", fmt::format("A shape needs one to {} sizes, none of them 0.", maxAxes),
               Problem::Fix{"Use " + formatShape(layer.input), layer.input});
    return shape;
}

void requireIndexable(std::int64_t length)
{
    if (length > ops::longestIndexedAxis)
        reject({}, fmt::format("It would work along an axis of {} positions, and the limit is {}.", formatCount(length),
                               formatCount(ops::longestIndexedAxis)));
}

int positionsIn(const Shape& sample)
{
    return static_cast<int>(elementCount(sample) / sample.back());
}

int batchAxis(const Shape& sample, int axis, Channels channels)
{
    if (channels == Channels::Last)
        return axis + 1;
    return axis + 1 == std::ssize(sample) ? 1 : axis + 2;
}

Shape channelsFirst(Shape sample)
{
    std::ranges::rotate(sample, sample.end() - 1);
    return sample;
}

} // namespace strata::layers
