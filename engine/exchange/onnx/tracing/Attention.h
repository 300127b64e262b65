#pragma once

#include "exchange/onnx/tracing/Steps.h"

namespace strata::onnx {

/// The product of two flows as an "attention" layer, if they are the weights and the values of self-attention. Its
/// output projection changes nothing, until fuse() makes it the dense layer that follows.
std::optional<Flow> asAttention(Steps& steps, const Flow& weights, const Flow& values);

/// Whether the step is such a layer, which has no output projection yet.
bool lacksProjection(const Step& step);

} // namespace strata::onnx
