#include "cpu/products/SmallProduct.h"

#include "cpu/Bf16.h"

#include <array>

namespace strata::cpu {
namespace {

/// Some columns of a product.
struct Panel {
    const float* left;
    const float* right;
    Index rightRowStep;
    float* result;
};

/// Rows × Across vectors of the result, summed in registers. Rows past the end repeat the last one.
template <Factors Type, bool Listed, int Rows, int Across>
[[gnu::always_inline]] inline void multiplyPatch(const SmallProduct& product, const Panel& panel, Index firstRow)
{
    const auto rowAt = [=, last = product.rows - 1](int row) { return std::min(firstRow + row, last); };
    const float* left[Rows];
#pragma GCC unroll 12
    for (int row = 0; row < Rows; ++row)
        left[row] = panel.left + (Listed ? product.leftRowOffsets[rowAt(row)] : rowAt(row) * product.leftRowStep);

    Vector sums[Rows * Across] = {};
    const float* right = panel.right;
    const Index end = Listed ? product.depth : product.depth * product.leftDepthStep;
    for (Index step = 0; step < end; step += Listed ? 1 : product.leftDepthStep, right += panel.rightRowStep) {
        const Index offset = Listed ? product.leftDepthOffsets[step] : step;
#pragma GCC unroll 24
        for (int cell = 0; cell < Rows * Across; ++cell) {
            const Vector ofRow = broadcast(left[cell / Across][offset]);
            const Vector ofColumns = load(right + cell % Across * vectorWidth);
            if constexpr (Type == Factors::Fp32)
                sums[cell] += ofRow * ofColumns;
            else
                sums[cell] = addProductsOfPairs(sums[cell], ofRow, ofColumns);
        }
    }

    const auto placeOf = [=, result = panel.result, step = product.resultRowStep](int cell) {
        return result + rowAt(cell / Across) * step + cell % Across * vectorWidth;
    };
    if (product.accumulate) {
#pragma GCC unroll 24
        for (int cell = 0; cell < Rows * Across; ++cell)
            sums[cell] += load(placeOf(cell));
    }
#pragma GCC unroll 24
    for (int cell = 0; cell < Rows * Across; ++cell)
        store(sums[cell], placeOf(cell));
}

template <Factors Type, bool Listed, int Across>
void multiplyPanel(const SmallProduct& product, const Panel& panel)
{
    // The sums take three quarters of the vector registers, and each row one of the others.
    constexpr int tall = std::min(vectorWidth == 16 ? 24 / Across : 12 / Across, Listed ? 10 : 12);
    constexpr int low = tall > 6 ? 4 : 2;
    Index row = 0;
    for (; product.rows - row > (tall - 1) / low * low || product.rows - row == tall - 1; row += tall)
        multiplyPatch<Type, Listed, tall, Across>(product, panel, row);
    for (; row < product.rows; row += low)
        multiplyPatch<Type, Listed, low, Across>(product, panel, row);
}

template <Factors Type, bool Listed>
void multiplyPanels(const SmallProduct& product, const float* left, const float* right, float* result)
{
    constexpr int widest = panelWidth / vectorWidth;
    constexpr std::array kernels{&multiplyPanel<Type, Listed, 1>, &multiplyPanel<Type, Listed, 2>,
                                 &multiplyPanel<Type, Listed, std::min(3, widest)>, &multiplyPanel<Type, Listed, widest>};
    const bool packed = product.rightRowStep == SmallProduct::inPanels;
    for (Index column = 0; column < product.columns; column += panelWidth) {
        const Index width = widthOfPanel(column, product.columns);
        kernels[width / vectorWidth - 1](product, {.left = left,
                                                   .right = right + (packed ? column * product.depth : column),
                                                   .rightRowStep = packed ? width : product.rightRowStep,
                                                   .result = result + column});
    }
}

} // namespace

void SmallProduct::operator()(const float* left, const float* right, float* result) const
{
    withFlag(leftRowOffsets != nullptr, [&](auto listed) {
        if (factors == Factors::Fp32)
            multiplyPanels<Factors::Fp32, listed>(*this, left, right, result);
        else
            multiplyPanels<Factors::Bf16Pairs, listed>(*this, left, right, result);
    });
}

} // namespace strata::cpu
