#include "exchange/hub/Family.h"

#include <algorithm>

namespace strata::hub {
namespace {

ModelPart stemPool()
{
    return plain("max_pool")
        .with("size", std::int64_t{3})
        .with("stride", std::int64_t{2})
        .with("padding", std::int64_t{1});
}

ModelPart timmResNetStem(const StoredModule& model)
{
    const StoredModule first = model / "conv1";
    Parts stem;
    if (first.has("weight")) {
        stem = {conv(first, {.stride = 2})};
    } else {
        stem = {conv(first / 0, {.stride = 2}), batchNorm(first / 1), plain("relu"),  conv(first / 3),
                batchNorm(first / 4),           plain("relu"),        conv(first / 6)};
    }
    stem += {batchNorm(model / "bn1"), plain("relu")};
    if (const StoredModule pool = model / "maxpool"; pool.exists())
        stem += {conv(pool / 0, {.stride = 2}), batchNorm(pool / 1), plain("relu")};
    else
        stem += {stemPool()};
    return block("stem", stem);
}

Parts timmShortcut(const StoredModule& shortcut, int stride)
{
    if (!shortcut.exists())
        return {};
    if ((shortcut / 0).exists())
        return {conv(shortcut / 0, {.stride = stride}), batchNorm(shortcut / 1)};
    // The "d" and "t" variants pool in place of the stride.
    Parts parts;
    if (stride > 1)
        parts = {plain("avg_pool").with("size", std::int64_t{stride}).with("padding", std::string("same"))};
    return parts += {conv(shortcut / 1), batchNorm(shortcut / 2)};
}

Parts timmResNetUnit(const StoredModule& unit, int stride)
{
    const bool isBottleneck = (unit / "conv3").exists();
    const int groups = (unit / "conv1").shape("weight", 4)[0] / (unit / "conv2").shape("weight", 4)[1];
    Parts path{conv(unit / "conv1", {.stride = isBottleneck ? 1 : stride}), batchNorm(unit / "bn1"), plain("relu"),
               conv(unit / "conv2", {.stride = isBottleneck ? stride : 1, .groups = groups}), batchNorm(unit / "bn2")};
    if (isBottleneck)
        path += {plain("relu"), conv(unit / "conv3"), batchNorm(unit / "bn3")};
    if (const StoredModule gate = unit / "se"; gate.exists())
        path += {squeezeAndExcite(gate / "fc1", "relu", gate / "fc2", "sigmoid")};
    return {residual("residual", path, timmShortcut(unit / "downsample", stride)), plain("relu")};
}

Blueprint readTimmResNet(const HubConfig& config)
{
    config.allowArguments({"layers", "channels", "cardinality", "base_width", "stem_width", "stem_type", "avg_down",
                           "zero_init_last", "drop_block_rate"});
    config.pooling({"avg"});
    return [](const StoredModule& model, const Shape& /*input*/) {
        Parts parts{timmResNetStem(model)};
        for (int index = 0; index < 4; ++index) {
            std::vector<Parts> units;
            for (const StoredModule& unit : (model / ("layer" + std::to_string(index + 1))).children())
                units.push_back(timmResNetUnit(unit, units.empty() && index > 0 ? 2 : 1));
            parts += {stage(stageName(index), units)};
        }
        parts += {plain("global_avg_pool")};
        return parts += scores(model / "fc");
    };
}

Parts normalisedConv(const StoredModule& module, int stride)
{
    return {conv(module / "convolution", {.stride = stride}), batchNorm(module / "normalization")};
}

struct TransformersResNet {
    std::vector<int> depths{3, 4, 6, 3};
    int convolutions = 3;
    /// This one of a unit's convolutions has its stride.
    int strided = 1;
    bool stridesFirstStage = false;
    /// It follows the stem and each unit. Within a unit there is always a ReLU.
    std::string activation;

    Parts unitOf(const StoredModule& unit, int stride) const
    {
        Parts path;
        for (int at = 0; at < convolutions; ++at) {
            if (at > 0)
                path += {plain("relu")};
            path += normalisedConv(unit / "layer" / at, at == strided ? stride : 1);
        }
        const StoredModule shortcut = unit / "shortcut";
        return {residual("residual", path, shortcut.exists() ? normalisedConv(shortcut, stride) : Parts()),
                plain(activation)};
    }

    Parts operator()(const StoredModule& model, const Shape& /*input*/) const
    {
        const StoredModule backbone = backboneOf(model, "resnet");
        Parts stem = normalisedConv(backbone / "embedder.embedder", 2);
        Parts parts{block("stem", stem += {plain(activation), stemPool()})};
        for (int index = 0; index < std::ssize(depths); ++index) {
            const StoredModule stored = backbone / "encoder.stages" / index / "layers";
            std::vector<Parts> units;
            for (const StoredModule& unit : stored.children(depths[index], depths[index]))
                units.push_back(unitOf(unit, units.empty() && (index > 0 || stridesFirstStage) ? 2 : 1));
            parts += {stage(stageName(index), units)};
        }
        parts += {plain("global_avg_pool")};
        return parts += scores(model / "classifier.1");
    }
};

Blueprint readTransformersResNet(const HubConfig& config)
{
    const std::optional<JsonNode> type = config.root().find("layer_type");
    const bool isBottleneck = !type || type->choice({"basic", "bottleneck"}) == "bottleneck";
    TransformersResNet blueprint{.convolutions = isBottleneck ? 3 : 2,
                                 .strided = isBottleneck && !config.flag("downsample_in_bottleneck", false) ? 1 : 0,
                                 .stridesFirstStage = config.flag("downsample_in_first_stage", false),
                                 .activation = config.activation("hidden_act", "relu")};
    if (const std::optional<JsonNode> depths = config.root().find("depths")) {
        blueprint.depths.clear();
        std::ranges::transform(depths->items(), std::back_inserter(blueprint.depths), readCount);
    }
    return blueprint;
}

} // namespace

ModelFamily timmResNets()
{
    return {"timm's ResNet",
            "@(?(se)resnet+([0-9])?([cdst])|wide_resnet+([0-9])_2|resnetrs+([0-9])|"
            "?(se)resnext+([0-9])?([dt])_+([0-9])x+([0-9])d)",
            readTimmResNet};
}

ModelFamily transformersResNets()
{
    return {"Transformers' ResNet", "@(resnet|ResNetModel|ResNetForImageClassification)", readTransformersResNet};
}

} // namespace strata::hub
