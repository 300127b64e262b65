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
    /// It is made from what may be a weight, and not from sizes and literals alone.
    bool learned = false;

    Dims integers() const;
    /// Throws InputError unless it holds just one.
    double number() const;
    Tensor tensor() const;
    bool isAll(double value) const;
};

/// The product of the sizes. Throws InputError for sizes that no tensor can have.
std::int64_t countOf(const Dims& dims);

/// Throws InputError if a constant of `dims` would hold far more values than the `given` that it is made from. A few
/// bytes of a file can ask for any number.
void requireModest(const Dims& dims, std::size_t given = 0);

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

/// The sizes that two tensors are broadcast to. Throws InputError if they do not fit each other.
Dims broadcastDims(Dims left, Dims right);
/// Broadcasts the array against `wanted`.
Array expanded(const Array& array, const Dims& wanted);

} // namespace strata::onnx
