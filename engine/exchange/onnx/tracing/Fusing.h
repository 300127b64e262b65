#pragma once

#include "exchange/onnx/tracing/Steps.h"

namespace strata::onnx {

/// Joins the steps before `last` that are two nodes in a file but one layer here, such as a product and its bias.
void fuse(Steps& steps, int last);

} // namespace strata::onnx
