#include "cpu/SmallProduct.h"

#include <array>

namespace strata::cpu {
namespace {

/// Some columns of a product.
struct Panel {
    const float* left;
    const float* right;
    std::int64_t rightRowStep;
    const float* bias;
    const float* addend;
    float* result;
};

/// Rows × Across vectors of the result, summed in registers.
template <int Width, int Rows, int Across>
void multiplyPatch(const SmallProduct& product, const Panel& panel, std::int64_t firstRow)
{
    using Simd = Vectors<Width>;
    using Vector = typename Simd::Vector;
    Vector sums[Rows * Across];
#pragma GCC unroll 16
    for (int cell = 0; cell < Rows * Across; ++cell)
        sums[cell] = panel.bias ? Simd::load(panel.bias + cell % Across * Width) : Vector{};

    const std::int64_t leftRowStep = product.leftRowStep;
    const float* left = panel.left + firstRow * leftRowStep;
    const float* right = panel.right;
    for (std::int64_t step = 0; step < product.depth; ++step) {
#pragma GCC unroll 16
        for (int cell = 0; cell < Rows * Across; ++cell)
            sums[cell] += left[cell / Across * leftRowStep] * Simd::load(right + cell % Across * Width);
        left += product.leftDepthStep;
        right += panel.rightRowStep;
    }

    const std::int64_t resultRowStep = product.resultRowStep;
    const auto placeOf = [=](int cell) { return (firstRow + cell / Across) * resultRowStep + cell % Across * Width; };
    if (const float* addend = panel.addend) {
#pragma GCC unroll 16
        for (int cell = 0; cell < Rows * Across; ++cell)
            sums[cell] += Simd::load(addend + placeOf(cell));
    }
    float* result = panel.result;
#pragma GCC unroll 16
    for (int cell = 0; cell < Rows * Across; ++cell)
        Simd::store(sums[cell], result + placeOf(cell));
}

/// All rows of Across vectors. Twelve sums hide the latency of the multipliers and still fit AVX2's registers.
template <int Width, int Across>
void multiplyPanel(const SmallProduct& product, const Panel& panel)
{
    std::int64_t row = 0;
    const auto patchesOf = [&]<int Rows>() {
        for (; row + Rows <= product.rows; row += Rows)
            multiplyPatch<Width, Rows, Across>(product, panel, row);
    };
    patchesOf.template operator()<12 / Across>();
    patchesOf.template operator()<4>();
    patchesOf.template operator()<3>();
    patchesOf.template operator()<2>();
    patchesOf.template operator()<1>();
}

} // namespace

void SmallProduct::operator()(const float* left, const float* right, float* result, const float* addend) const
{
    const bool packed = rightRowStep == inPanels;
    for (std::int64_t column = 0, width = 0; column < columns; column += width) {
        width = panelWidth(columns - column);
        // By the number of whole vectors in the panel.
        constexpr std::array kernels{&multiplyPanel<narrowVector, 1>, &multiplyPanel<widestVector, 1>,
                                     &multiplyPanel<widestVector, 2>, &multiplyPanel<widestVector, 3>};
        const auto multiply = kernels[width / widestVector];
        multiply(*this, {.left = left,
                         .right = right + (packed ? column * depth : column),
                         .rightRowStep = packed ? width : rightRowStep,
                         .bias = bias ? bias + column : nullptr,
                         .addend = addend ? addend + column : nullptr,
                         .result = result + column});
    }
}

} // namespace strata::cpu
