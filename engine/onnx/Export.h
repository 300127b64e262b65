#pragma once

#include "core/Tensors.h"
#include "model/Plan.h"
#include "onnx/file/Graph.h"

#include <optional>

namespace strata::onnx {

/// A sound plan in evaluation, for any batch size. Its input has the channels first, and its output has them last.
Graph graphOf(const Plan& plan, const Tensors& weights);

/// The weights from which graphOf() would make just this graph, metadata aside. None if there are none such.
std::optional<Tensors> weightsOf(const Plan& plan, const Graph& graph);

} // namespace strata::onnx
