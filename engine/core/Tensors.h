#pragma once

#include "core/Shape.h"

#include <map>
#include <string>
#include <vector>

namespace strata {

/// Values in the host's memory, last axis fastest.
struct Tensor {
    Shape shape;
    std::vector<float> values;

    bool operator==(const Tensor&) const = default;
};

/// By name, such as "conv_1.weight".
using Tensors = std::map<std::string, Tensor>;

} // namespace strata
