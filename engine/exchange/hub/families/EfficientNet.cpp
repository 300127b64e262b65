#include "exchange/hub/families/MobileUnits.h"

namespace strata::hub {
namespace {

/// MobileNetV2, from which EfficientNet grew, is laid out alike.
Blueprint readEfficientNet(const HubConfig& config)
{
    config.allowArguments({});
    config.pooling({"avg"});
    const std::string activation = config.is("@(*_lite*|mobilenetv2*)") ? "relu6" : "silu";
    const MobileStyle style{.isFromTensorFlow = config.is("tf_*"),
                            .activation = activation,
                            .squeezeActivation = activation,
                            .gate = "sigmoid",
                            .strides = {1, 2, 2, 2, 1, 2, 1}};
    return [style](const StoredModule& model, const Shape& /*input*/) {
        Parts parts = style.stemAndStages(model);
        Parts features = style.normalised(model / "conv_head", model / "bn2");
        parts += {block("features", features += {plain(style.activation)}), plain("global_avg_pool")};
        return parts += scores(model / "classifier");
    };
}

} // namespace

ModelFamily timmEfficientNets()
{
    return {"timm's EfficientNet",
            "@(?(tf_)efficientnet_@(b[0-8]|l2|lite[0-4])|?(tf_)efficientnetv2_@(b[0-3]|[sml]|xl|rw_[tsm])|"
            "mobilenetv2_+([0-9])?(d))",
            readEfficientNet};
}

} // namespace strata::hub
