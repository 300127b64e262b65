#pragma once

#include "core/Tensors.h"
#include "exchange/onnx/file/Graph.h"
#include "graph/Plan.h"
#include "layers/OnnxWriter.h"

namespace strata::onnx {

/// A sound plan in evaluation, for any batch size. Its input has the channels first, and its output has them last.
Graph graphOf(const Plan& plan, const Tensors& weights);

/// Tells, for each initializer of that graph that holds weights, what it is made of. Roles are tensors' full names
/// here.
std::map<std::string, std::vector<OnnxWriter::Piece>> storageOf(const Plan& plan);

} // namespace strata::onnx
