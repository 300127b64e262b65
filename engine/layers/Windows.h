#pragma once

#include "layers/LayerRule.h"
#include "layers/OnnxWriter.h"

/// What the layers that slide a window have in common.
namespace strata::layers {

Setting sizesSetting(std::string key, std::string label, Value initial, const std::string& help);
Setting paddingSetting(std::string initial);

/// Writes sizes as "3×3". One number is repeated for that many axes.
std::string formatSizes(const Value& sizes, int axes);
/// Describes a setting as "stride 2×1", unless it is at its default.
std::string sizesIfChanged(const Settings& settings, std::string_view key);

/// The odd cell goes at the end, as in TensorFlow, so that imported weights line up.
Padding samePadding(const WindowAxis& axis);
void requireOneToThreeSpatialAxes(const LayerRule& layer);
/// Reads a setting that has one size, or one for each spatial axis.
int sizeOnAxis(const LayerRule& layer, const std::string& key, int axis);
Padding paddingOnAxis(const LayerRule& layer, const WindowAxis& window, int axis);
/// Sets the window and the spatial axes of the output. A stride that is not set equals the window's size.
void slideWindow(LayerRule& layer, const std::string& sizeKey);

/// Gives kernel_shape, strides and pads.
OnnxWriter::Attributes onnxWindow(const Window& window);

/// Gives one number for PyTorch if that serves every axis, and else a tuple.
std::string pyTorchSizes(const Window& window, int WindowAxis::* size);
/// PyTorch's own layers pad both sides alike.
bool isSymmetric(const Window& window);
/// Gives the keyword argument for a symmetric padding, or nothing if it is 0.
std::string pyTorchPadding(const Window& window);
/// Gives the padding as PyTorch lists it, from the last axis to the first. With the sign -1, it cuts.
std::string pyTorchSides(const Window& window, int sign = 1);
/// Gives a module that pads with a constant.
std::string pyTorchPad(const Window& window, std::string_view constant);

} // namespace strata::layers
