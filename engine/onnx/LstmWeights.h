#pragma once

#include "onnx/file/Array.h"

/// ONNX keeps an LSTM in three tensors, each with both directions, with the gates as i, o, f, g and with two biases.
namespace strata::onnx {

/// What follows the layer's prefix in the names of the three.
constexpr std::string_view packedLstmNames = "WRB";

/// "stage1.0.lstm.", for any of that layer's tensors.
inline std::string prefixOf(const std::string& tensor)
{
    return tensor.substr(0, tensor.rfind('.') + 1);
}

/// W, R and B, from the tensors named `prefix` and then "weight_ih" and so on.
std::vector<StoredTensor> packLstm(const Tensors& weights, const std::string& prefix);

/// By their roles: "weight_ih". `biases` may be empty. Throws InputError if the shapes do not fit each other.
Tensors unpackLstm(const Array& input, const Array& recurrent, const Array& biases);

} // namespace strata::onnx
