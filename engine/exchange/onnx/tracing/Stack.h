#pragma once

#include "exchange/onnx/tracing/Steps.h"
#include "graph/Model.h"

namespace strata::onnx {

struct Stack {
    Model model;
    Tensors weights;
    std::vector<std::string> notes;
};

/// The steps that lead to `last`, as named layers and branches. Takes their tensors. Throws InputError, which starts
/// with a step's place.
Stack stackOf(Steps& steps, int last);

} // namespace strata::onnx
