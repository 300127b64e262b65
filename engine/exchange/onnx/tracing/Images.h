#pragma once

#include "exchange/onnx/tracing/Steps.h"

namespace strata::onnx {

/// A flow with its channels on axis 1, stored as the layers that work on positions need it.
struct Image {
    Flow x;
    /// The flow's axes that are the step's spatial axes. Axis 0 is among them if it has a sample's windows or frames.
    std::vector<std::size_t> axes;
};

/// `isIdle` tells for each axis of the flow whether it has one cell and keeps it. The step need not have such an axis:
/// TensorFlow adds one to convolve in 1D, and a global pool leaves them. Throws InputError with the cause.
Image imageOf(Steps& steps, const Flow& x, const std::vector<bool>& isIdle);
/// The flow of a step that has been made from the image.
Flow flowOf(Steps& steps, const Image& image, int step);

/// A setting's value: one number if that serves every axis.
Value perAxis(const std::vector<int>& sizes);
Value perAxis(const std::vector<Padding>& paddings);
/// The plainest setting that gives this padding, also on an input of another size. Where the two sides differ, that is
/// "same" only if `unevenIsSame`.
Value paddingOf(const Window& window, bool unevenIsSame);

/// Adds a "pad" layer, or widens the one that `step` is.
int padded(Steps& steps, int step, std::vector<Padding> paddings, const std::string& mode);
/// What a "pad" layer adds to each spatial axis.
std::vector<Padding> paddingsOf(const Step& pad);

} // namespace strata::onnx
