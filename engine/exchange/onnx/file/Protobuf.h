#pragma once

#include "core/Module.h"
#include "exchange/onnx/file/Graph.h"

/// All use of protobuf, which a program that exchanges no models should not wait for. So this is a module: reach these
/// functions through moduleFunction().
namespace strata::onnx {

constexpr const char* protobufModule = "protobuf";

/// False if the bytes are not a model with a graph. Checks nothing else.
STRATA_MODULE_EXPORT bool strataParseOnnx(const std::string& bytes, Graph& graph);

/// False if the model is too large for one file.
STRATA_MODULE_EXPORT bool strataFormatOnnx(const Graph& graph, std::string& bytes);

} // namespace strata::onnx
