#include "layers/Weights.h"

#include "core/Text.h"
#include "settings/SettingKinds.h"

#include <fmt/core.h>

#include <cmath>

namespace strata::layers {
namespace {

Initializer weightInitializer(const Value& init, double fanIn, double fanOut)
{
    using Kind = Initializer::Kind;
    if (const auto* truncated = std::get_if<TruncatedNormal>(&init))
        return {Kind::TruncatedNormal, truncated->stddev};
    const auto& name = std::get<std::string>(init);
    if (name == "he_normal")
        return {Kind::Normal, std::sqrt(2 / fanIn)};
    if (name == "glorot_uniform")
        return {Kind::Uniform, std::sqrt(6 / (fanIn + fanOut))};
    return {};
}

} // namespace

std::vector<Setting> freezable(std::vector<Setting> settings)
{
    settings.push_back(setting::flag("frozen", "Frozen", false,
                                     "No update, penalty or weight decay. A batch norm uses its running statistics."));
    settings.push_back(
        setting::flag("restore", "Load weights", true, "Load it from the starting weights. If off, it starts fresh."));
    settings.push_back(setting::number("rate_scale", "Rate scale", 1.0, setting::notNegative,
                                       "Multiplies the learning rate of its tensors."));
    return settings;
}

std::vector<Setting> withTensors(std::vector<Setting> settings)
{
    settings = freezable(std::move(settings));
    settings.push_back(setting::make(SettingKind::Text, "shares", "Weights of", {}, {},
                                     "The full path of an earlier layer whose tensors this one uses."));
    return settings;
}

std::vector<Setting> withWeightAndBias(std::vector<Setting> settings, std::string initializer)
{
    Setting init = setting::make(SettingKind::Initializer, "init", "Initial weights", std::move(initializer), {},
                                 "How the weights are first drawn.");
    init.choices = {"he_normal", "glorot_uniform", "zeros"};
    settings.push_back(
        setting::flag("bias", "Bias", true, "Add a learned offset to each output. Needless before a batch norm."));
    settings.push_back(init);
    settings.push_back(
        setting::number("l2", "L2 penalty", 0.0, setting::notNegative, "Adds l2 · ½ Σ weight² to the loss."));
    return withTensors(std::move(settings));
}

Setting epsilonSetting()
{
    return setting::number("epsilon", "Epsilon", 1e-5, setting::positive,
                           "Added to the variance, so that it is never zero.");
}

void addWeightAndBias(LayerRule& layer, int inputs, const Shape& kernel)
{
    const int outputs = layer.output.back();
    const auto cells = static_cast<double>(elementCount(kernel));
    Shape shape = {outputs, inputs};
    shape.insert(shape.end(), kernel.begin(), kernel.end());
    layer.tensors.push_back(
        {.name = "weight",
         .kerasRole = "kernel",
         .shape = shape,
         .initializer = weightInitializer(layer.settings.value("init"), cells * inputs, cells * outputs),
         .l2 = layer.settings.number("l2")});
    for (const int size : kernel)
        layer.formula += formatCount(size) + "·";
    layer.formula += formatCount(inputs) + "·" + formatCount(outputs);
    if (layer.settings.flag("bias")) {
        layer.tensors.push_back({.name = "bias", .shape = {outputs}});
        layer.formula += " + " + formatCount(outputs);
    }
    layer.macs = volume(layer.output) * cells * inputs;
}

void addPerChannel(LayerRule& layer, std::string_view label, PlannedTensor tensor)
{
    tensor.shape = {layer.channels()};
    layer.tensors.push_back(std::move(tensor));
    layer.formula += fmt::format("{}{} {}", layer.formula.empty() ? "" : " + ", formatCount(layer.channels()), label);
}

} // namespace strata::layers
