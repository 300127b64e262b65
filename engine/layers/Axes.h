#pragma once

#include "layers/Definition.h"

/// What the layers that work along chosen axes have in common.
namespace strata::layers {

constexpr Range axisNumbers{.low = -maxAxes, .high = maxAxes - 1};
/// No sample has a longer axis.
constexpr double longestAxis = 1e9;

/// A required list of whole numbers. One number stands for a list of one.
Setting listSetting(std::string key, std::string label, std::vector<int> initial, Range range, std::string help);
std::vector<int> listOf(const Settings& settings, std::string_view key);

/// Turns an index that counts from the end if it is negative into one that counts from the start.
int fromStart(std::int64_t index, std::int64_t count);
/// Reads a list of a sample's axes, and counts each from the start.
std::vector<int> axesOf(const Settings& settings, std::string_view key, const Shape& sample);
/// Also requires the input to have each of these axes, and the list to name none twice.
std::vector<int> requireAxes(const LayerRule& layer, const std::string& key, const Problem::Fix& fix);
/// Reads the setting "shape", which must have one to maxAxes sizes, none of them 0.
Shape requireShape(const LayerRule& layer);
/// See ops::longestIndexedAxis.
void requireIndexable(std::int64_t length);

int positionsIn(const Shape& sample);
/// Gives the place of a sample's axis in a batch of that layout. PyTorch's have their channels first.
int batchAxis(const Shape& sample, int axis, Channels channels = Channels::First);
/// Gives a sample's sizes in PyTorch's order.
Shape channelsFirst(Shape sample);

} // namespace strata::layers
