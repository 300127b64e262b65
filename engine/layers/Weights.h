#pragma once

#include "layers/LayerRule.h"

/// The settings and tensors that several types of layer have in common.
namespace strata::layers {

constexpr Range channelCount{.low = 1, .high = 10'000'000};
constexpr Initializer ones{.scale = 1};

/// Adds "frozen", "restore" and "rate_scale".
std::vector<Setting> freezable(std::vector<Setting> settings);
/// Adds what every layer with tensors takes.
std::vector<Setting> withTensors(std::vector<Setting> settings);
/// Also adds what addWeightAndBias() reads.
std::vector<Setting> withWeightAndBias(std::vector<Setting> settings, std::string initializer);
Setting epsilonSetting();

/// Plans the weight [outputs, inputs, kernel...] and the bias of a layer that sums products at each position.
void addWeightAndBias(LayerRule& layer, int inputs, const Shape& kernel);
/// Plans a tensor with one value for each channel. `label` names it in the formula.
void addPerChannel(LayerRule& layer, std::string_view label, PlannedTensor tensor);

} // namespace strata::layers
