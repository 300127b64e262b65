#include "layers/Windows.h"

#include "core/Text.h"
#include "layers/PyTorchWriter.h"
#include "settings/SettingKinds.h"

#include <fmt/format.h>

#include <algorithm>

namespace strata::layers {
namespace {

constexpr Range windowSize{.low = 1, .high = 10'000};

template <typename Item>
const std::vector<Item>& requireOnePerAxis(const LayerRule& layer, const std::string& key)
{
    const auto& items = std::get<std::vector<Item>>(layer.settings.value(key));
    if (std::ssize(items) != layer.spatialAxes())
        reject(key, fmt::format("\"{}\" lists {}, but the input {} has {}. Give one number, or one for each axis.", key,
                                counted(std::ssize(items), "size"), formatShape(layer.input),
                                counted(layer.spatialAxes(), "spatial axis", "spatial axes")));
    return items;
}

template <typename Projection>
std::string perAxis(const Window& window, Projection projection)
{
    std::vector<int> sizes(window.size());
    std::ranges::transform(window, sizes.begin(), projection);
    const bool alike = std::ranges::count(sizes, sizes.front()) == std::ssize(sizes);
    return alike ? std::to_string(sizes.front()) : fmt::format("({})", fmt::join(sizes, ", "));
}

} // namespace

Setting sizesSetting(std::string key, std::string label, Value initial, const std::string& help)
{
    return setting::make(SettingKind::Sizes, std::move(key), std::move(label), std::move(initial), windowSize,
                         help + " One number, or one for each axis.");
}

Setting paddingSetting(std::string initial)
{
    return setting::make(
        SettingKind::Padding, "padding", "Padding", std::move(initial), {.low = 0, .high = windowSize.high},
        "\"same\" keeps the size, divided by the stride, and \"valid\" adds nothing. Or the cells to add: "
        "one number, or for each axis a number or a [before, after] pair.");
}

std::string formatSizes(const Value& sizes, int axes)
{
    if (const auto* list = std::get_if<std::vector<int>>(&sizes))
        return formatShape(*list);
    return formatShape(Shape(std::max(axes, 1), static_cast<int>(std::get<std::int64_t>(sizes))));
}

std::string sizesIfChanged(const Settings& settings, std::string_view key)
{
    return settings.isInitial(key) ? "" : fmt::format("{} {}", key, formatSizes(settings.value(key), 1));
}

Padding samePadding(const WindowAxis& axis)
{
    const int outputs = ceilDivide(axis.input, axis.stride);
    const int total = std::max(0, (outputs - 1) * axis.stride + axis.extent() - axis.input);
    return {.before = total / 2, .after = total - total / 2};
}

void requireOneToThreeSpatialAxes(const LayerRule& layer)
{
    layer.requireSpatialAxes();
    if (layer.spatialAxes() > 3)
        reject({}, fmt::format("It works along one to three axes before the channels, but its input {} has {}. Join "
                               "some of them with a \"reshape\" layer.",
                               formatShape(layer.input), layer.spatialAxes()));
}

int sizeOnAxis(const LayerRule& layer, const std::string& key, int axis)
{
    const bool isOneNumber = std::holds_alternative<std::int64_t>(layer.settings.value(key));
    return isOneNumber ? layer.size(key) : requireOnePerAxis<int>(layer, key)[axis];
}

Padding paddingOnAxis(const LayerRule& layer, const WindowAxis& window, int axis)
{
    const Value& padding = layer.settings.value("padding");
    if (const auto* word = std::get_if<std::string>(&padding))
        return *word == "same" ? samePadding(window) : Padding();
    if (std::holds_alternative<std::int64_t>(padding))
        return {.before = layer.size("padding"), .after = layer.size("padding")};
    return requireOnePerAxis<Padding>(layer, "padding")[axis];
}

void slideWindow(LayerRule& layer, const std::string& sizeKey)
{
    requireOneToThreeSpatialAxes(layer);
    const bool dilates = layer.settings.schema().find("dilation") != nullptr;
    for (int axis = 0; axis < layer.spatialAxes(); ++axis) {
        WindowAxis window{.input = layer.input[axis],
                          .size = sizeOnAxis(layer, sizeKey, axis),
                          .stride = sizeOnAxis(layer, layer.settings.has("stride") ? "stride" : sizeKey, axis),
                          .dilation = dilates ? sizeOnAxis(layer, "dilation", axis) : 1};
        window.padding = paddingOnAxis(layer, window, axis);
        if (window.extent() > window.padded())
            reject("padding",
                   fmt::format("Its window spans {} cells, but its input {} has only {} on that axis. Make the window "
                               "smaller, pad the input, or shrink it less in earlier layers.",
                               window.extent(), formatShape(layer.input), window.input),
                   Problem::Fix{"Pad with \"same\"", std::string("same")});
        layer.output[axis] = window.output();
        layer.window.push_back(window);
    }
}

OnnxWriter::Attributes onnxWindow(const Window& window)
{
    OnnxWriter::Dims sizes;
    OnnxWriter::Dims strides;
    OnnxWriter::Dims pads(2 * window.size());
    for (const WindowAxis& axis : window) {
        pads[sizes.size()] = axis.padding.before;
        pads[window.size() + sizes.size()] = axis.padding.after;
        sizes.push_back(axis.size);
        strides.push_back(axis.stride);
    }
    return {{"kernel_shape", sizes}, {"strides", strides}, {"pads", pads}};
}

std::string pyTorchSizes(const Window& window, int WindowAxis::* size)
{
    return perAxis(window, size);
}

bool isSymmetric(const Window& window)
{
    return std::ranges::all_of(window,
                               [](const WindowAxis& axis) { return axis.padding.before == axis.padding.after; });
}

std::string pyTorchPadding(const Window& window)
{
    return python::keyword("padding", perAxis(window, [](const WindowAxis& axis) { return axis.padding.before; }), "0");
}

std::string pyTorchSides(const Window& window, int sign)
{
    std::vector<int> cells;
    for (const WindowAxis& axis : window)
        cells.insert(cells.begin(), {sign * axis.padding.before, sign * axis.padding.after});
    return python::tuple(cells);
}

std::string pyTorchPad(const Window& window, std::string_view constant)
{
    return fmt::format("nn.ConstantPad{}d({}, {})", window.size(), pyTorchSides(window), constant);
}

} // namespace strata::layers
