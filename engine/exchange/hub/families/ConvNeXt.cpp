#include "exchange/hub/Family.h"

namespace strata::hub {
namespace {

struct ConvNeXt {
    double epsilon = 0;

    ModelPart stemOf(const StoredModule& stem) const
    {
        if (!(stem / 2).exists())
            return block("stem", {patches(stem / 0), layerNorm(stem / 1, epsilon)});
        const ConvOptions overlapping{.stride = 2, .bias = true};
        return block("stem", {conv(stem / 0, overlapping), conv(stem / 1, overlapping), layerNorm(stem / 2, epsilon)});
    }

    Parts unitOf(const StoredModule& unit) const
    {
        const int channels = (unit / "conv_dw").shape("weight", 4)[0];
        return {residual("residual", {conv(unit / "conv_dw", {.groups = channels, .bias = true}),
                                      layerNorm(unit / "norm", epsilon), dense(unit / "mlp.fc1"), plain("gelu"),
                                      dense(unit / "mlp.fc2"), channelScale(unit, "gamma")})};
    }

    Parts headOf(const StoredModule& model) const
    {
        if (const StoredModule early = model / "norm_pre"; early.exists())
            return {layerNorm(early, epsilon), plain("global_avg_pool")};
        Parts parts{plain("global_avg_pool"), layerNorm(model / "head.norm", epsilon)};
        if (const StoredModule hidden = model / "head.pre_logits.fc"; hidden.exists())
            parts += {block("features", {dense(hidden), plain("gelu")})};
        return parts;
    }

    Parts operator()(const StoredModule& model, const Shape& /*input*/) const
    {
        Parts parts{stemOf(model / "stem")};
        for (int index = 0; const StoredModule& stored : (model / "stages").children(4, 4)) {
            if (const StoredModule down = stored / "downsample"; index > 0)
                parts += {block("down" + std::to_string(index + 1), {layerNorm(down / 0, epsilon), patches(down / 1)})};
            std::vector<Parts> units;
            for (const StoredModule& unit : (stored / "blocks").children())
                units.push_back(unitOf(unit));
            parts += {stage(stageName(index++), units)};
        }
        parts += headOf(model);
        return parts += scores(model / "head.fc");
    }
};

Blueprint readConvNeXt(const HubConfig& config)
{
    config.allowArguments({"depths", "dims", "kernel_sizes", "conv_mlp", "head_norm_first", "head_hidden_size"});
    config.pooling({"avg"});
    return ConvNeXt{.epsilon = config.is("*_xxlarge") ? 1e-5 : 1e-6};
}

} // namespace

ModelFamily timmConvNeXts()
{
    return {"timm's ConvNeXt", "convnext_@(atto|femto|pico|nano|tiny|small|base|?(x|xx)large)?(_ols|_hnf|_mlp)",
            readConvNeXt};
}

} // namespace strata::hub
