#pragma once

#include "compute/Operations.h"

/// Matrix products in fp32. The arguments are those of Backend::multiplyMatrices().
namespace strata::cpu {

/// So many multiplications take about as long as one value of an element-wise operation.
constexpr std::int64_t multiplicationsPerValue = 20;

/// Cuts the product into a block for each thread, and has oneDNN multiply each block on its own.
void multiplyInBlocks(const MatrixProduct& product, const float* left, const float* right, float* result);

/// Leaves the cutting to oneDNN. Where that cuts the depth, the threads spin for each other.
void multiplyWhole(const MatrixProduct& product, const float* left, const float* right, float* result);

} // namespace strata::cpu
