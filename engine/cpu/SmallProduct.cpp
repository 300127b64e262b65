#include "cpu/SmallProduct.h"

#include "cpu/Vectors.h"

namespace strata::cpu {
namespace {

/// Rows × Across vectors of the result, summed in registers.
template <int Width, int Rows, int Across>
void multiplyPatch(const SmallProduct& product, const float* left, const float* right, float* result)
{
    using Simd = Vectors<Width>;
    typename Simd::Vector sums[Rows][Across] = {};
    const std::int64_t leftRowStep = product.leftRowStep;
    for (std::int64_t step = 0; step < product.depth; ++step) {
#pragma GCC unroll 16
        for (int row = 0; row < Rows; ++row) {
#pragma GCC unroll 4
            for (int column = 0; column < Across; ++column)
                sums[row][column] += left[row * leftRowStep] * Simd::load(right + column * Width);
        }
        left += product.leftDepthStep;
        right += product.rightRowStep;
    }
#pragma GCC unroll 16
    for (int row = 0; row < Rows; ++row) {
#pragma GCC unroll 4
        for (int column = 0; column < Across; ++column) {
            float* target = result + row * product.resultRowStep + column * Width;
            Simd::store(product.accumulate ? sums[row][column] + Simd::load(target) : sums[row][column], target);
        }
    }
}

/// All rows of Across vectors. Twelve sums hide the latency of the multipliers and still fit AVX2's registers.
template <int Width, int Across>
void multiplyPanel(const SmallProduct& product, const float* left, const float* right, float* result)
{
    std::int64_t row = 0;
    const auto patchesOf = [&]<int Rows>() {
        for (; row + Rows <= product.rows; row += Rows)
            multiplyPatch<Width, Rows, Across>(product, left + row * product.leftRowStep, right,
                                               result + row * product.resultRowStep);
    };
    patchesOf.template operator()<12 / Across>();
    patchesOf.template operator()<4>();
    patchesOf.template operator()<2>();
    patchesOf.template operator()<1>();
}

} // namespace

void SmallProduct::operator()(const float* left, const float* right, float* result) const
{
    std::int64_t column = 0;
    while (columns - column >= widestVector) {
        const std::int64_t vectors = (columns - column) / widestVector;
        const int across = vectors == 1 ? 1 : vectors == 3 ? 3 : 2;
        const auto panel = across == 1   ? multiplyPanel<widestVector, 1>
                           : across == 2 ? multiplyPanel<widestVector, 2>
                                         : multiplyPanel<widestVector, 3>;
        panel(*this, left, right + column, result + column);
        column += across * widestVector;
    }
    if (column < columns)
        multiplyPanel<narrowVector, 1>(*this, left, right + column, result + column);
}

} // namespace strata::cpu
