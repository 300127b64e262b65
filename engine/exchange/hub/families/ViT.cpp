#include "exchange/hub/Preprocessing.h"
#include "exchange/hub/families/Encoder.h"

namespace strata::hub {
namespace {

struct TimmViT {
    int heads = 0;
    Shape nativeSize;
    /// CLIP normalises the tokens before the encoder, and has another epsilon.
    bool isClip = false;
    bool positionsClassToken = true;
    bool takesClassToken = true;

    ModelPart norm(const StoredModule& module) const { return layerNorm(module, isClip ? 1e-5 : 1e-6); }

    Parts unitOf(const StoredModule& unit) const
    {
        const StoredModule inputs = unit / "attn.qkv";
        Parts mix{norm(unit / "norm1"), selfAttention({inputs}, unit / "attn.proj", heads, inputs.has("bias"))};
        Parts mlp{norm(unit / "norm2"), dense(unit / "mlp.fc1"), plain("gelu"), dense(unit / "mlp.fc2")};
        if ((unit / "ls1").exists()) {
            mix += {channelScale(unit / "ls1", "gamma")};
            mlp += {channelScale(unit / "ls2", "gamma")};
        }
        return {residual("mix", mix), residual("mlp", mlp)};
    }

    Parts operator()(const StoredModule& model, const Shape& input) const
    {
        const Embedding embedding{.owner = model,
                                  .positions = "pos_embed",
                                  .projection = model / "patch_embed.proj",
                                  .projectionHasBias = !isClip,
                                  .positionsClassToken = positionsClassToken,
                                  .nativeSize = nativeSize,
                                  .resampling = Bicubic::Antialiased};
        Parts parts = embedding.partsFor(input);
        if (isClip)
            parts += {norm(model / "norm_pre").named("first_norm")};
        std::vector<Parts> units;
        for (const StoredModule& unit : (model / "blocks").children())
            units.push_back(unitOf(unit));
        parts += inStages(units);

        const bool normalisesPooled = (model / "fc_norm").exists();
        if (!normalisesPooled)
            parts += {norm(model / "norm")};
        parts += takesClassToken ? Parts{plain("take")} : meanOfPatches(embedding, input);
        if (normalisesPooled)
            parts += {norm(model / "fc_norm")};
        return parts += scores(model / "head");
    }
};

/// No tensor's shape tells them.
int headsOf(const HubConfig& config)
{
    if (const std::optional<JsonNode> given = config.argument("num_heads"))
        return readCount(*given);
    for (const auto& [size, heads] :
         {std::pair{"*_tiny_*", 3}, {"*_small_*", 6}, {"*_medium_*", 8}, {"*_base_*", 12}}) {
        if (config.is(size))
            return heads;
    }
    return 16;
}

Blueprint readTimmViT(const HubConfig& config)
{
    config.allowArguments({"img_size", "patch_size", "embed_dim", "depth", "num_heads", "mlp_ratio", "qkv_bias",
                           "init_values", "fc_norm", "dynamic_img_size"});
    return TimmViT{.heads = headsOf(config),
                   .nativeSize = nativeSizeOf(config),
                   .isClip = config.is("*_clip_*"),
                   .positionsClassToken = !config.is("deit3_*"),
                   .takesClassToken = config.pooling({"token", "avg"}) == "token"};
}

Blueprint readTransformersViT(const HubConfig& config)
{
    return [encoder = EncoderConfig(config, 1e-12),
            pooled = config.activation("pooler_act", "tanh")](const StoredModule& model, const Shape& input) {
        const StoredModule backbone = backboneOf(model, "vit");
        Parts parts = encoder.embeddingOf(backbone).partsFor(input);
        std::vector<Parts> units;
        for (const StoredModule& unit : encoder.unitsOf(backbone)) {
            const Parts mix{layerNorm(unit / "layernorm_before", encoder.epsilon), encoder.attentionOf(unit)};
            const Parts mlp{layerNorm(unit / "layernorm_after", encoder.epsilon), dense(unit / "intermediate.dense"),
                            plain(encoder.activation), dense(unit / "output.dense")};
            units.push_back({residual("mix", mix), residual("mlp", mlp)});
        }
        parts += inStages(units);
        parts += {layerNorm(backbone / "layernorm", encoder.epsilon), plain("take")};

        const StoredModule pooler = backbone / "pooler.dense";
        if (pooler.exists() && !(model / "classifier").exists())
            parts += {block("features", {dense(pooler), plain(pooled)})};
        pooler.drop("weight"); // A classifier reads the class token itself.
        pooler.drop("bias");
        return parts += scores(model / "classifier");
    };
}

} // namespace

ModelFamily timmViTs()
{
    return {"timm's ViT",
            "@(vit|deit|deit3)_@(tiny|small|medium|base|large|huge)_patch+([0-9])_@(?(clip_)+([0-9])|224_miil|dinov2)",
            readTimmViT};
}

ModelFamily transformersViTs()
{
    return {"Transformers' ViT", "@(vit|ViTModel|ViTForImageClassification)", readTransformersViT};
}

} // namespace strata::hub
