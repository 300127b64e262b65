#pragma once

#include "exchange/onnx/file/Array.h"

namespace strata::onnx {

/// Works out a node whose inputs are all constants, as exporters leave them for shapes and weights. An input that is
/// left out is empty. Throws InputError with the cause.
Array folded(const Node& node, std::vector<Array> inputs);

/// What a Shape node gives for a tensor of `dims`.
Array shapeArray(const Node& node, const Dims& dims);

} // namespace strata::onnx
