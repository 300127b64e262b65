#include "exchange/hub/families/MobileUnits.h"

namespace strata::hub {
namespace {

Parts mobileUnit(const MobileStyle& style, const StoredModule& unit, int stride, const std::string& activation)
{
    Parts path;
    int norms = 0;
    int inputs = 0;
    int outputs = 0;
    const auto add = [&](const char* name, int itsStride) {
        const Shape weight = (unit / name).shape("weight", 4);
        const int groups = name == std::string_view("conv_dw") ? weight[0] : 1;
        inputs = path.empty() ? std::max(weight[1], groups) : inputs;
        outputs = weight[0];
        path += style.normalised(unit / name, unit / ("bn" + std::to_string(++norms)), itsStride, groups);
    };

    const bool isInverted = (unit / "conv_pwl").exists();
    const bool isDepthwise = (unit / "conv_dw").exists();
    if (isInverted && isDepthwise) {
        add("conv_pw", 1);
        path += {plain(activation)};
    }
    const char* full = isInverted ? "conv_exp" : "conv";
    add(isDepthwise ? "conv_dw" : full, stride);
    path += {plain(activation)};
    if (const StoredModule gate = unit / "se"; gate.exists())
        path += {squeezeAndExcite(gate / "conv_reduce", style.squeezeActivation, gate / "conv_expand", style.gate)};
    if (isInverted || isDepthwise)
        add(isInverted ? "conv_pwl" : "conv_pw", 1);
    return stride == 1 && inputs == outputs ? Parts{residual("residual", path)} : path;
}

} // namespace

Parts MobileStyle::normalised(const StoredModule& convolution, const StoredModule& norm, int stride, int groups) const
{
    return {conv(convolution, {.stride = stride, .groups = groups, .padsAsTensorFlow = isFromTensorFlow}),
            batchNorm(norm, isFromTensorFlow ? 1e-3 : 1e-5)};
}

Parts MobileStyle::stemAndStages(const StoredModule& model) const
{
    Parts stem = normalised(model / "conv_stem", model / "bn1", 2);
    Parts parts{block("stem", stem += {plain(activation)})};
    const int most = static_cast<int>(strides.size());
    for (int index = 0; const StoredModule& stored : (model / "blocks").children(most - 1, most)) {
        std::vector<Parts> units;
        for (const StoredModule& unit : stored.children())
            units.push_back(
                mobileUnit(*this, unit, units.empty() ? strides[index] : 1, index < reluStages ? "relu" : activation));
        parts += {stage(stageName(index++), units)};
    }
    return parts;
}

} // namespace strata::hub
