#pragma once

// This is all that a file under types/ needs to define a type of layer.

#include "autograd/Operations.h"
#include "core/Text.h"
#include "layers/LayerCall.h"
#include "layers/LayerRule.h"
#include "layers/LayerType.h"
#include "layers/OnnxWriter.h"
#include "layers/PyTorchWriter.h"
#include "layers/Weights.h"
#include "settings/SettingKinds.h"

#include <fmt/core.h>

namespace strata::layers {

/// The outputs of the layers that it names follow the layer's own input in LayerRule::inputs and LayerCall::inputs.
inline Setting withSetting(std::string help)
{
    return setting::make(SettingKind::Links, "with", "With", {}, {}, std::move(help));
}

/// The shape of the layer that it names is in LayerRule::like.
inline Setting likeSetting(std::string help)
{
    return setting::make(SettingKind::Link, "like", "Size of", {}, {}, std::move(help));
}

/// Describes a setting as "groups 2", unless it is at its default.
inline std::string ifChanged(const Settings& settings, std::string_view key)
{
    return settings.isInitial(key) ? "" : fmt::format("{} {}", key, formatValue(settings.value(key)));
}

inline std::string ifChanged(const Settings& settings, std::string_view key, const std::string& words)
{
    return settings.isInitial(key) ? "" : words;
}

} // namespace strata::layers
