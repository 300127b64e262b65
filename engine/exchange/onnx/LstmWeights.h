#pragma once

#include "exchange/onnx/file/Array.h"

/// ONNX keeps an LSTM in three tensors, each with both directions, with the gates as i, o, f, g and with two biases.
namespace strata::onnx {

/// Returns the tensors by their roles, such as "weight_ih". `biases` may be empty. Throws InputError if the shapes do
/// not fit each other.
Tensors unpackLstm(const Array& input, const Array& recurrent, const Array& biases);

} // namespace strata::onnx
