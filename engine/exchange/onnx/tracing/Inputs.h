#pragma once

#include "exchange/onnx/file/Graph.h"
#include "exchange/onnx/tracing/Stack.h"

namespace strata::onnx {

/// The graph as a stack. A file does not say which axis of its input is the channels, so each reading is tried, the
/// likeliest first; before them `known`, with its channels first, if that is not empty. Throws InputError, which starts
/// with the place in the graph.
Stack trace(const Graph& graph, const Shape& known);

} // namespace strata::onnx
