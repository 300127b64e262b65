#pragma once

#include "exchange/onnx/file/Graph.h"
#include "exchange/onnx/stacking/Stack.h"

namespace strata::onnx {

/// The graph as a stack. A file does not say which axis of its input is the channels, so each reading is tried, the
/// likeliest first, until one needs no rearranging. `known` is the input that Strata's metadata tells, or empty. Throws
/// InputError, which starts with the place in the graph.
Stack trace(const Graph& graph, const Shape& known);

} // namespace strata::onnx
