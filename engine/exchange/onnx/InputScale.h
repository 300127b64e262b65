#pragma once

#include "core/Tensors.h"
#include "graph/Model.h"

namespace strata::onnx {

/// Whether the model starts by bringing large values, such as pixels from 0 to 255, down to about 1. One that starts
/// with a mean and a deviation below 1 expects values that have been brought down already.
bool scalesItsOwnInput(const Model& model, const Tensors& weights);

} // namespace strata::onnx
