#pragma once

#include "exchange/onnx/tracing/Call.h"

/// Works out nodes whose inputs are all constants, as exporters leave them for shapes, masks and weights. Each throws
/// InputError with the cause.
namespace strata::onnx {

/// None for an operator that has no rule here.
std::optional<Array> folded(const Call& call);

using Fold = Array (*)(const Call&);
using Folds = std::map<std::string, Fold>;

/// Those that only pick and move values.
Folds indexingFolds();
/// Those that add up along an axis.
Folds summingFolds();

/// An array's axes before one of them, that axis, and those after it, each as one.
struct Around {
    std::int64_t outer = 1;
    std::int64_t size = 1;
    std::int64_t inner = 1;
};

Around around(const Dims& dims, std::size_t axis);

} // namespace strata::onnx
