#include "exchange/hub/families/Encoder.h"

namespace strata::hub {
namespace {

/// The module's one product gives the gate and then what it gates.
ModelPart swiGlu(const StoredModule& module)
{
    const std::int64_t half = module.shape("weight", 2)[0] / 2;
    const auto from = [&](std::int64_t start) { return plain("slice").with("start", start).with("count", half); };
    return block("swiglu",
                 {dense(module), branches("gate", "multiply", {Parts{from(0), plain("silu")}, Parts{from(half)}})});
}

Parts dinov2Unit(const EncoderConfig& encoder, const StoredModule& unit, bool isGated)
{
    const Parts mix{layerNorm(unit / "norm1", encoder.epsilon), encoder.attentionOf(unit),
                    channelScale(unit / "layer_scale1", "lambda1")};
    Parts mlp{layerNorm(unit / "norm2", encoder.epsilon)};
    if (isGated)
        mlp += {swiGlu(unit / "mlp.weights_in"), dense(unit / "mlp.weights_out")};
    else
        mlp += {dense(unit / "mlp.fc1"), plain(encoder.activation), dense(unit / "mlp.fc2")};
    mlp += {channelScale(unit / "layer_scale2", "lambda1")};
    return {residual("mix", mix), residual("mlp", mlp)};
}

Blueprint readDinov2(const HubConfig& config)
{
    return [encoder = EncoderConfig(config, 1e-6),
            isGated = config.flag("use_swiglu_ffn", false)](const StoredModule& model, const Shape& input) {
        const StoredModule backbone = backboneOf(model, "dinov2");
        const Embedding embedding = encoder.embeddingOf(backbone);
        Parts parts = embedding.partsFor(input);
        std::vector<Parts> units;
        for (const StoredModule& unit : encoder.unitsOf(backbone))
            units.push_back(dinov2Unit(encoder, unit, isGated));
        parts += inStages(units);
        parts += {layerNorm(backbone / "layernorm", encoder.epsilon)};

        if (!(model / "classifier").exists())
            return parts += {plain("take")};
        parts += {branches("features", "concat", {Parts{plain("take")}, meanOfPatches(embedding, input)})};
        return parts += scores(model / "classifier");
    };
}

} // namespace

ModelFamily transformersDinov2s()
{
    return {"Transformers' DINOv2", "@(dinov2|Dinov2Model|Dinov2ForImageClassification)", readDinov2};
}

} // namespace strata::hub
