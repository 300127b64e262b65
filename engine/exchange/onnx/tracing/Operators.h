#pragma once

#include "exchange/onnx/tracing/Tracer.h"

namespace strata::onnx {

/// Turns the tracer's present node into steps, and gives its output. Throws InputError with the cause alone.
using Operator = Flow (*)(Tracer&);
using Operators = std::map<std::string, Operator>;

/// Sums, products and activations.
Operators arithmeticOperators();
/// Dense layers, LSTMs, norms and dropout.
Operators layerOperators();
/// Those that only move values about.
Operators rearrangingOperators();
/// Convolutions and pools.
Operators windowOperators();

/// Throws unless the axis goes through all of the flow's channels and nothing else.
void requireChannels(Tracer& tracer, const Flow& x, std::size_t axis);

/// A tensor whose axis `along` follows the ONNX axis `channels`, with that axis in the layer's own order.
Tensor inChannelOrder(const Array& array, std::size_t along, const Axis& channels);

/// Adds a dense layer on that axis of the view. The weight is [outputs, inputs], and `tensors` may hold a bias.
Flow denseAlong(Tracer& tracer, const Flow& x, std::size_t axis, const Array& weight, Tensors tensors = {});

} // namespace strata::onnx
