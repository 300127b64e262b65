#pragma once

#include "exchange/onnx/file/Graph.h"

#include <filesystem>

namespace strata::onnx {

/// Constant nodes come as initializers, and weights in other files are read in, but only from the model's own folder.
/// Throws InputError, naming the file.
Graph readGraph(const std::filesystem::path& file);

void writeGraph(const Graph& graph, const std::filesystem::path& file);

} // namespace strata::onnx
