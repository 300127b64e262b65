#include "cpu/products/SmallProduct.h"

#include "cpu/Bf16.h"
#include "cpu/products/Lookahead.h"
#include "cpu/products/MatrixUnits.h"

#include <array>

namespace strata::cpu {
namespace {

/// Rows × Across vectors of the result, summed in registers. `product` has just one panel's columns. If the patch is
/// not `Full`, rows past the end repeat the last one.
template <Factors Type, bool Listed, int Rows, int Across, bool Full>
[[gnu::always_inline]] inline void multiplyPatch(const SmallProduct& product, Index firstRow, const float* left,
                                                 const float* right, float* result)
{
    const auto rowAt = [last = product.rows - 1 - firstRow](int row) {
        return Full ? row : std::min<Index>(row, last);
    };
    const auto placeOf = [=, step = product.resultRowStep](int cell) {
        return result + firstRow * step + rowAt(cell / Across) * step + cell % Across * vectorWidth;
    };
    const float* rows[Rows];
#pragma GCC unroll 12
    for (int row = 0; row < Rows; ++row)
        rows[row] = left + (Listed ? product.leftRowOffsets[firstRow + rowAt(row)]
                                   : firstRow * product.leftRowStep + rowAt(row) * product.leftRowStep);
    if (product.accumulate) { // What it is added to may be far away, and has until the end to arrive.
#pragma GCC unroll 24
        for (int cell = 0; cell < Rows * Across; cell += vectorWidth < 16 ? Across : 1)
            __builtin_prefetch(placeOf(cell), 1);
    }

    Vector sums[Rows * Across] = {};
    const Index stride = Listed ? 1 : product.leftDepthStep;
    for (Index step = 0; step != product.depth * stride; step += stride, right += product.rightRowStep) {
        const Index offset = Listed ? product.leftDepthOffsets[step] : step;
#pragma GCC unroll 24
        for (int cell = 0; cell < Rows * Across; ++cell) {
            const Vector ofRow = broadcast(rows[cell / Across][offset]);
            const Vector ofColumns = load(right + cell % Across * vectorWidth);
            if constexpr (Type == Factors::Fp32)
                sums[cell] += ofRow * ofColumns;
            else
                sums[cell] = addProductsOfPairs(sums[cell], ofRow, ofColumns);
        }
    }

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
void multiplyPanel(const SmallProduct& product, Lookahead& lookahead, const float* left, const float* right,
                   float* result)
{
    // The sums take three quarters of the vector registers, and each row one of the others.
    constexpr int tall = std::min(vectorWidth == 16 ? 24 / Across : 12 / Across, Listed ? 10 : 12);
    constexpr int low = tall > 6 ? 4 : 2;
    // This is about what memory gives while a patch is multiplied.
    const Index lines = std::min<Index>(product.depth * tall * Across / 16 + 1, 48);
    Index row = 0;
    for (; row + tall <= product.rows; row += tall) {
        lookahead.fetch(lines);
        multiplyPatch<Type, Listed, tall, Across, true>(product, row, left, right, result);
    }
    for (; row < product.rows; row += low)
        multiplyPatch<Type, Listed, low, Across, false>(product, row, left, right, result);
}

template <Factors Type, bool Listed>
void multiplyPanels(const SmallProduct& product, const float* left, const float* right, float* result)
{
    constexpr int widest = panelWidth / vectorWidth;
    constexpr std::array kernels{&multiplyPanel<Type, Listed, 1>, &multiplyPanel<Type, Listed, 2>,
                                 &multiplyPanel<Type, Listed, std::min(3, widest)>,
                                 &multiplyPanel<Type, Listed, widest>};
    const bool packed = product.rightRowStep == SmallProduct::inPanels;
    Lookahead& lookahead = Lookahead::own();
    SmallProduct panel = product;
    for (Index column = 0; column < product.columns; column += panelWidth) {
        const Index width = widthOfPanel(column, product.columns);
        if (packed)
            panel.rightRowStep = width;
        kernels[width / vectorWidth - 1](panel, lookahead, left, right + (packed ? column * product.depth : column),
                                         result + column);
    }
}

} // namespace

void SmallProduct::operator()(const float* left, const float* right, float* result) const
{
    if (factors == Factors::Bf16Pairs && std::min(rows, depth) >= 16 && hasMatrixUnits())
        multiplyOnMatrixUnits(*this, left, right, result);
    else
        onVectors(left, right, result);
}

void SmallProduct::onVectors(const float* left, const float* right, float* result) const
{
    withFlag(leftRowOffsets != nullptr, [&](auto listed) {
        if (factors == Factors::Fp32)
            multiplyPanels<Factors::Fp32, listed>(*this, left, right, result);
        else
            multiplyPanels<Factors::Bf16Pairs, listed>(*this, left, right, result);
    });
}

} // namespace strata::cpu
