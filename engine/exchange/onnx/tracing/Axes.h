#pragma once

#include "exchange/onnx/tracing/Call.h"

#include <set>

/// What operators do to axes, the same for a constant and for a layer's output. Each throws InputError with the cause.
namespace strata::onnx {

/// An axis that may count from the end.
std::size_t axisAmong(std::int64_t axis, std::size_t rank);
/// Gives `first` and all the axes after it.
Dims axesFrom(std::size_t first, std::size_t rank);
/// Indexes that may count from the end.
Dims placesAmong(Dims indexes, std::int64_t size);

/// What a Reshape, Flatten, Squeeze or Unsqueeze makes of its input's sizes.
Dims reshapedDims(const Call& call);
Dims concatenatedDims(const Call& call);
/// A Transpose's order of axes.
Dims permutationOf(const Call& call);
/// What a Pad adds to each axis. A negative size takes cells away.
std::vector<Padding> paddingsOf(const Call& call);

struct Reduction {
    std::set<std::size_t> axes;
    /// The input's sizes, with 1 for each of those axes.
    Dims kept;
    Dims output;
};

Reduction reductionOf(const Call& call);

/// The axes that a Softmax goes over, which are neighbours.
Dims softmaxAxesOf(const Call& call);

struct MatrixProduct {
    /// The sizes of a MatMul's inputs, as equally many axes, of which the last two are a matrix.
    Dims left;
    Dims right;
    /// What the axes before those are broadcast to.
    Dims leading;
    Dims output;
};

MatrixProduct matrixProductOf(const Call& call);

/// The items that a Slice takes along one axis.
struct Cut {
    std::size_t axis = 0;
    std::int64_t start = 0;
    std::int64_t count = 0;
    std::int64_t step = 1;
};

std::vector<Cut> cutsOf(const Call& call);

} // namespace strata::onnx
