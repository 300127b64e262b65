#pragma once

#include "exchange/onnx/tracing/Call.h"

namespace strata::onnx {

/// Turns a node into steps, and gives its first output. Throws InputError with the cause alone.
using Operator = Operand (*)(Call&);
using Operators = std::map<std::string, Operator>;

/// Functions of each value, softmax and dropout.
Operators activationOperators();
/// Sums and products of each value.
Operators arithmeticOperators();
/// Those that are put in terms of others.
Operators compositeOperators();
/// Shapes, conditions, loops and sequences.
Operators controlOperators();
Operators normOperators();
/// Products of matrices.
Operators productOperators();
/// Those that move, repeat, pad or join values.
Operators rearrangingOperators();
Operators recurrentOperators();
Operators reducingOperators();
Operators resizingOperators();
/// Slices and gathers.
Operators selectingOperators();
/// Convolutions and pools.
Operators windowOperators();

/// A tensor whose axis `along` follows the ONNX axis `channels`, with that axis in the layer's own order.
Tensor inChannelOrder(const Array& array, std::size_t along, const Axis& channels);

/// Adds a dense layer on that axis of the flow. The weight is [outputs, inputs].
Flow denseAlong(Steps& steps, const Flow& x, std::size_t axis, const Array& weight, bool frozen = false);

/// A constant's value for each of the flow's channels. None if it varies along anything else. It has the flow's rank.
std::optional<Tensor> byChannel(Steps& steps, const Flow& x, const Array& constant);

} // namespace strata::onnx
