#pragma once

#include "exchange/onnx/file/Array.h"

/// What operators do to axes, the same for a constant and for a layer's output. Each throws InputError with the cause.
namespace strata::onnx {

/// An axis that may count from the end.
std::size_t axisAmong(std::int64_t axis, std::size_t rank);

/// One of Reshape, Flatten, Squeeze and Unsqueeze.
bool onlyReshapes(const Node& node);
/// What such a node makes of `dims`. `argument` is its second input, or else empty.
Dims reshapedDims(const Node& node, const Dims& dims, Dims argument);

/// A Transpose's order of axes.
Dims permutationOf(const Node& node, std::size_t rank);

} // namespace strata::onnx
