#pragma once

#include "exchange/onnx/tracing/Steps.h"
#include "graph/Model.h"

namespace strata::onnx {

struct Stack {
    Model model;
    Tensors weights;
    std::vector<std::string> notes;
};

/// The steps that lead to `last`, as named layers in branches and blocks, with links where those do not suffice. Takes
/// their tensors.
Stack stackOf(Steps& steps, int last);

} // namespace strata::onnx
