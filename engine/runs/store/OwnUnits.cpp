#include "runs/store/OwnUnits.h"

#include "data/transforms/Coding.h"
#include "experiment/DataJson.h"
#include "layers/Catalogue.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>

namespace strata {
namespace {

/// Makes a layer give `deviation · output + mean`.
void rescaleOutputs(Tensor& weight, Tensor& bias, const LabelCoding& coding)
{
    const std::size_t perOutput = weight.values.size() / bias.values.size();
    for (std::size_t at = 0; at < weight.values.size(); ++at)
        weight.values[at] *= static_cast<float>(coding.deviations[at / perOutput % coding.deviations.size()]);
    for (std::size_t output = 0; output < bias.values.size(); ++output)
        bias.values[output] = coding.inOwnUnits(bias.values[output], output);
}

/// A frozen batch norm is the one layer that every format has for a factor and an offset.
void appendIdentityLayer(TrainedModel& model)
{
    Layers& layers = model.experiment.model.layers;
    Layer layer = makeLayer("batch_norm");
    layer.name = "target_scale";
    layer.settings.set("frozen", true);
    while (std::ranges::find(layers, layer.name, &Layer::name) != layers.end())
        layer.name += '_';
    const std::map<std::string, double> values{
        {"weight", 1}, {"bias", 0}, {"running_mean", 0}, {"running_var", 1 - layer.settings.number("epsilon")}};
    const int outputs = model.plan.output.back();
    for (const auto& [name, value] : values)
        model.weights[layer.name + "." + name] = {{outputs}, std::vector(outputs, static_cast<float>(value))};
    layers.push_back(std::move(layer));
    model.plan = analyse(model.experiment.model);
}

} // namespace

bool canFoldInTargetScale(const Plan& plan)
{
    if (plan.nodes.empty())
        return false;
    const PlannedLayer& last = plan.nodes.back();
    const std::string& type = last.settings.type();
    if ((type != "dense" && type != "conv" && type != "batch_norm") || !last.tensors.contains("weight") ||
        !last.tensors.contains("bias"))
        return false;
    return std::ranges::count(plan.nodes, last.tensors, &PlannedLayer::tensors) == 1;
}

Metadata foldInTargetScale(TrainedModel& model)
{
    Data& data = model.experiment.data;
    if (data.targetScale.type() != "mean_std")
        return {};
    if (!canFoldInTargetScale(model.plan))
        appendIdentityLayer(model);
    const std::string& path = model.plan.nodes.back().path;
    rescaleOutputs(model.weights.at(path + ".weight"), model.weights.at(path + ".bias"), data::labelCodingOf(data));
    const Data scaleAlone{.targetScale = std::exchange(data.targetScale, Data().targetScale)};
    return {{targetScaleKey, formatJsonLine(writeData(scaleAlone, Defaults::LeftOut))}, {targetScaleLayerKey, path}};
}

void unfoldTargetScale(Tensors& weights, const Metadata& metadata, const Plan& plan, const Data& data)
{
    const auto layer = metadata.find(targetScaleLayerKey);
    if (layer == metadata.end() || !canFoldInTargetScale(plan) || layer->second != plan.nodes.back().path)
        return;
    const auto weight = weights.find(layer->second + ".weight");
    const auto bias = weights.find(layer->second + ".bias");
    if (weight == weights.end() || bias == weights.end() || bias->second.shape != Shape{plan.output.back()} ||
        weight->second.values.size() % bias->second.values.size() != 0)
        return;

    const LabelCoding coding = data::labelCodingOf(data);
    LabelCoding inverse{.means = {}, .deviations = {}};
    for (int output = 0; output < plan.output.back(); ++output) {
        const double deviation = coding.deviations[output % coding.deviations.size()];
        inverse.means.push_back(-coding.means[output % coding.means.size()] / deviation);
        inverse.deviations.push_back(1 / deviation);
    }
    rescaleOutputs(weight->second, bias->second, inverse);
}

} // namespace strata
