#pragma once

#include "compute/Operations.h"

#include <span>
#include <vector>

/// Convolutions and products as plain loops in double, to hold the kernels against.
namespace strata::plain {

using Values = std::vector<float>;

Values randomValues(std::int64_t count, std::uint64_t seed);
/// To the nearest bf16, and on a tie to the even one.
Values roundedToBf16(Values values);

/// The largest difference, as a share of the largest expected value. NaN counts as infinite.
double error(std::span<const float> actual, std::span<const float> expected);

/// Random arrays of a convolution's sizes.
struct Operands {
    explicit Operands(const Convolution& convolution);

    Convolution shape;
    Values x, weight, bias, dy;
};

struct Passes {
    Values y, dx, dWeight, dBias;
};

Passes convolve(const Operands& given);
/// That of the worst pass.
double error(const Passes& actual, const Passes& expected);

struct Factors {
    explicit Factors(const MatrixProduct& sizes);

    MatrixProduct product;
    /// `before` is what the result holds at first.
    Values left, right, before;
};

Values multiply(const Factors& given);

/// The product in each way that its factors can be transposed, replacing its result and adding to it.
std::vector<Factors> everyForm(std::int64_t rows, std::int64_t columns, std::int64_t depth);

/// `sizes` has one for each axis, and the kernel is padded by half its size.
Convolution convolution(int samples, const Shape& sizes, int inputs, int outputs, int kernel, int stride = 1);

} // namespace strata::plain
