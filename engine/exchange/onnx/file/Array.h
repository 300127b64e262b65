#pragma once

#include "core/Tensors.h"
#include "exchange/onnx/file/Graph.h"

#include <optional>

namespace strata::onnx {

/// A constant of any type, ready for arithmetic. Last axis fastest.
struct Array {
    Dims dims;
    std::vector<double> values;
    /// Of an integer type, so that division rounds towards zero.
    bool whole = false;
    /// The initializer that it is made from, which tells a layer's name and which layers share their tensors.
    std::string origin;

    Dims integers() const;
    /// Throws InputError unless it holds just one.
    double number() const;
    Tensor tensor() const;
};

/// The product of the sizes. Throws InputError for sizes that no tensor can have.
std::int64_t countOf(const Dims& dims);

/// "1×3×32×32"
std::string formatDims(const Dims& dims);

/// None for a type that Strata does not read.
std::optional<int> bytesPerValue(ElementType type);
bool isFloating(ElementType type);

/// Throws InputError, with the cause alone, if the type is foreign or the bytes do not match the sizes.
Array decoded(const StoredTensor& stored);

StoredTensor encoded(Dims dims, const std::vector<float>& values);
/// A list of 64-bit integers.
StoredTensor encoded(const Dims& integers);

/// The array of `dims` whose value at an index is the one at `first` plus the index times `strides`.
Array strided(const Array& from, const Dims& dims, const Dims& strides, std::int64_t first = 0);
Dims stridesOf(const Dims& dims);
/// `order` is a permutation of the axes.
Array transposed(const Array& array, const Dims& order);

} // namespace strata::onnx
