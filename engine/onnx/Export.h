#pragma once

#include "core/Tensors.h"
#include "model/Plan.h"
#include "onnx/file/Graph.h"

namespace strata::onnx {

/// A sound plan in evaluation, for any batch size. Its input has the channels first, and its output has them last.
Graph graphOf(const Plan& plan, const Tensors& weights);

} // namespace strata::onnx
