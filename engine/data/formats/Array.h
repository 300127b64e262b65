#pragma once

#include "data/formats/Bytes.h"
#include "data/formats/Numbers.h"
#include "data/formats/Sample.h"

namespace strata::data {

/// Items of one shape and type at even steps in a file.
struct Array {
    enum class Holds { Numbers, Flags, Texts };

    Bytes bytes;
    /// For texts, the type of one character. Each has `shape.back()` of them, padded with zeros.
    NumberType type;
    Holds holds = Holds::Numbers;
    std::int64_t count = 0;
    /// Of one item. Empty for a single number.
    Shape shape;
    std::int64_t offset = 0;
    std::int64_t stride = 0;

    /// Items that follow each other without a gap. Throws InputError if `sizes`, the first of which counts the
    /// items, are past a limit or need more bytes than there are.
    static Array packed(Bytes bytes, NumberType type, const std::vector<std::int64_t>& sizes, std::int64_t offset);

    Sample sample(std::int64_t item) const;
    std::vector<double> numbers(std::int64_t item) const;
    std::string text(std::int64_t item) const;
    /// All of it as the one item of another array. It must have no gaps.
    Array asOneItem() const;
};

/// The shape of one sample, which may have no empty axis and at most maxSampleValues. Throws InputError.
Shape checkedShape(std::span<const std::int64_t> sizes, const std::string& name);

/// Moves the first axis to the end.
Sample channelsLast(Sample sample);

} // namespace strata::data
