#include "exchange/hub/families/MobileUnits.h"

namespace strata::hub {
namespace {

Blueprint readMobileNetV3(const HubConfig& config)
{
    config.allowArguments({});
    config.pooling({"avg"});
    const bool isSmall = config.is("*_small_*");
    const MobileStyle style{.isFromTensorFlow = config.is("tf_*"),
                            .activation = config.is("*_minimal_*") ? "relu" : "hard_swish",
                            .reluStages = isSmall ? 2 : 3,
                            .squeezeActivation = "relu",
                            .gate = "hard_sigmoid",
                            .strides = isSmall ? std::vector{2, 2, 2, 1, 2, 1} : std::vector{1, 2, 2, 2, 1, 2, 1}};
    return [style](const StoredModule& model, const Shape& /*input*/) {
        Parts parts = style.stemAndStages(model);
        parts += {plain("global_avg_pool"), block("features", {dense(model / "conv_head"), plain(style.activation)})};
        return parts += scores(model / "classifier");
    };
}

} // namespace

ModelFamily timmMobileNets()
{
    return {"timm's MobileNetV3", "?(tf_)mobilenetv3_@(small|large)?(_minimal)_+([0-9])?(d)", readMobileNetV3};
}

} // namespace strata::hub
