#include "exchange/hub/Parts.h"

#include "graph/ModelJson.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace strata::hub {
namespace {

Value sizesOf(int height, int width)
{
    return height == width ? Value(std::int64_t{height}) : Value(std::vector{height, width});
}

/// Gives the parts' layers with their names, and adds their tensors to the container's, after `prefix`.
Layers adopt(const Parts& parts, const std::string& prefix, ModelPart& container)
{
    Layers layers;
    layers.reserve(parts.size());
    DefaultNames names;
    for (const ModelPart& part : parts) {
        Layer& layer = layers.emplace_back(part.layer);
        if (layer.name.empty())
            layer.name = names.next(layer.type());
        for (const auto& [role, origin] : part.tensors)
            container.tensors.emplace(fmt::format("{}{}.{}", prefix, layer.name, role), origin);
    }
    return layers;
}

ModelPart repeated(std::string name, std::span<const Parts> copies)
{
    if (copies.size() == 1) {
        const Parts& only = copies.front();
        const bool isContainer = only.size() == 1 && !only.front().layer.lists.empty();
        return isContainer ? ModelPart(only.front()).named(std::move(name)) : block(std::move(name), only);
    }
    ModelPart part = plain("block").named(std::move(name)).with("repeat", std::ssize(copies));
    for (std::size_t copy = 0; copy < copies.size(); ++copy)
        part.layer.lists = {adopt(copies[copy], fmt::format("{}.", copy), part)};
    return part;
}

} // namespace

ModelPart ModelPart::with(std::string_view key, Value value) &&
{
    layer.settings.set(key, std::move(value));
    return std::move(*this);
}

ModelPart ModelPart::named(std::string name) &&
{
    layer.name = std::move(name);
    return std::move(*this);
}

Parts& operator+=(Parts& parts, const Parts& more)
{
    parts.insert(parts.end(), more.begin(), more.end());
    return parts;
}

ModelPart plain(std::string_view type)
{
    return {.layer = makeLayer(type)};
}

ModelPart learned(std::string_view type, const StoredModule& module, const std::vector<std::string>& tensors)
{
    ModelPart part = plain(type);
    for (const std::string& name : tensors)
        part.tensors.emplace(name, module.take(name));
    return part;
}

ModelPart conv(const StoredModule& module, const ConvOptions& options)
{
    const Shape weight = module.shape("weight", 4);
    const int kernel = weight[2];
    const bool isSame = options.padsAsTensorFlow || kernel == 1 || (options.stride == 1 && kernel % 2 == 1);
    ModelPart part = learned("conv", module, {"weight"});
    if (options.bias)
        part.tensors.emplace("bias", module.take("bias"));
    return std::move(part)
        .with("filters", std::int64_t{weight[0]})
        .with("kernel", sizesOf(kernel, weight[3]))
        .with("stride", std::int64_t{options.stride})
        .with("padding", isSame ? Value(std::string("same")) : Value(std::int64_t{kernel / 2}))
        .with("groups", std::int64_t{options.groups})
        .with("bias", options.bias);
}

ModelPart patches(const StoredModule& module, bool bias)
{
    const Shape weight = module.shape("weight", 4);
    return conv(module, {.bias = bias})
        .with("stride", sizesOf(weight[2], weight[3]))
        .with("padding", std::string("valid"));
}

ModelPart dense(const StoredModule& module)
{
    return learned("dense", module, {"weight", "bias"}).with("units", std::int64_t{module.shape("weight", 2)[0]});
}

ModelPart batchNorm(const StoredModule& module, double epsilon)
{
    module.drop("num_batches_tracked");
    return learned("batch_norm", module, {"weight", "bias", "running_mean", "running_var"}).with("epsilon", epsilon);
}

ModelPart layerNorm(const StoredModule& module, double epsilon)
{
    return learned("layer_norm", module, {"weight", "bias"}).with("epsilon", epsilon);
}

ModelPart channelScale(const StoredModule& module, const std::string& tensor)
{
    return {.layer = makeLayer("scale"), .tensors = {{"weight", module.take(tensor)}}};
}

Parts scores(const StoredModule& module)
{
    return module.exists() ? Parts{dense(module).named("scores")} : Parts{};
}

ModelPart block(std::string name, const Parts& parts)
{
    ModelPart part = plain("block").named(std::move(name));
    part.layer.lists = {adopt(parts, {}, part)};
    return part;
}

ModelPart branches(std::string name, const std::string& merge, const std::vector<Parts>& lists)
{
    ModelPart part = plain("branches").named(std::move(name)).with("merge", merge);
    part.layer.lists.resize(lists.size());
    for (std::size_t branch = 0; branch < lists.size(); ++branch)
        part.layer.lists[branch] = adopt(lists[branch], fmt::format("{}.", branch), part);
    return part;
}

ModelPart residual(std::string name, const Parts& path, const Parts& shortcut)
{
    return branches(std::move(name), "add", {path, shortcut});
}

ModelPart squeezeAndExcite(const StoredModule& reduce, const std::string& activation, const StoredModule& expand,
                           const std::string& gate)
{
    const Parts gating{plain("global_avg_pool"), dense(reduce), plain(activation), dense(expand), plain(gate)};
    return branches("excite", "multiply", {gating, Parts()});
}

ModelPart stage(std::string name, const std::vector<Parts>& units)
{
    Parts runs;
    for (auto first = units.begin(); first != units.end();) {
        const auto last = std::find_if(first, units.end(), [&](const Parts& unit) {
            return !std::ranges::equal(unit, *first, {}, &ModelPart::layer, &ModelPart::layer);
        });
        const auto number = first - units.begin() + 1;
        runs.push_back(repeated(last - first == 1 ? fmt::format("unit{}", number)
                                                  : fmt::format("units{}to{}", number, last - units.begin()),
                                {first, last}));
        first = last;
    }
    return runs.size() == 1 ? std::move(runs.front()).named(std::move(name)) : block(std::move(name), runs);
}

Parts inStages(const std::vector<Parts>& units)
{
    const std::int64_t count = std::min<std::int64_t>(std::ssize(units), 4);
    const auto startOf = [&](std::int64_t index) { return units.begin() + std::ssize(units) * index / count; };
    Parts stages;
    for (std::int64_t index = 0; index < count; ++index)
        stages.push_back(stage(stageName(index), {startOf(index), startOf(index + 1)}));
    return stages;
}

std::string stageName(std::size_t index)
{
    return fmt::format("stage{}", index + 1);
}

} // namespace strata::hub
