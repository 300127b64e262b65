#pragma once

#include "core/Tensors.h"
#include "exchange/onnx/file/Graph.h"
#include "graph/Plan.h"

#include <optional>

namespace strata::onnx {

/// The weights from which graphOf() would make just this graph, metadata aside. None if there are none such: tools that
/// simplify or quantise a model keep its metadata, so that alone proves nothing.
std::optional<Tensors> weightsOf(const Plan& plan, const Graph& graph);

} // namespace strata::onnx
