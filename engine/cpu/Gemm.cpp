#include "cpu/Gemm.h"

#include "cpu/Parallel.h"

#include <dnnl.hpp>

namespace strata::cpu {
namespace {

/// One side of a product, cut into nearly equal parts.
struct CutSide {
    Index length = 0;
    /// Parts start at multiples of this.
    Index unit = 1;
    /// What a cut costs, against one of another side of the same length.
    Index cost = 1;
    Index parts = 1;

    Index start(Index part) const { return std::min(ceilDivide(length, unit) * part / parts * unit, length); }
    Index lengthOf(Index part) const { return start(part + 1) - start(part); }
    /// 0 if the parts cannot be cut `factor` times finer.
    Index room(Index factor) const { return length < parts * factor * unit ? 0 : 1 + length / parts / cost; }
};

/// Rows, columns and depth. Each prime factor of the threads cuts the side whose parts are longest, which has the least
/// read twice. A cut of the depth costs more, since its parts must be added up.
std::array<CutSide, 3> cutProduct(const MatrixProduct& product)
{
    std::array<CutSide, 3> sides = {{{.length = product.rows},
                                     {.length = product.columns, .unit = 16},
                                     {.length = product.depth, .unit = 16, .cost = 4}}};
    Index threads = Pieces(product.rows * product.columns * product.depth / multiplicationsPerValue, 1).threads();
    for (Index factor = 2; threads > 1; ++factor) {
        for (; threads % factor == 0; threads /= factor) {
            CutSide& longest =
                *std::ranges::max_element(sides, {}, [=](const CutSide& side) { return side.room(factor); });
            if (longest.room(factor) > 0)
                longest.parts *= factor;
        }
    }
    return sides;
}

/// `block` lies within `whole`, which gives the steps from row to row.
void multiplyBlock(const MatrixProduct& whole, const MatrixProduct& block, const float* left, const float* right,
                   float* result)
{
    const auto [rows, columns, depth, transposeLeft, transposeRight, accumulate] = block;
    const dnnl_status_t status =
        dnnl_sgemm(transposeLeft ? 'T' : 'N', transposeRight ? 'T' : 'N', rows, columns, depth, 1, left,
                   transposeLeft ? whole.rows : whole.depth, right, transposeRight ? whole.depth : whole.columns,
                   accumulate ? 1 : 0, result, whole.columns);
    dnnl::error::wrap_c_api(status, "oneDNN could not multiply two matrices");
}

} // namespace

void multiplyInBlocks(const MatrixProduct& product, const float* left, const float* right, float* result)
{
    const std::array<CutSide, 3> sides = cutProduct(product);
    const CutSide &rows = sides[0], &columns = sides[1], &depth = sides[2];
    const Index size = product.rows * product.columns;
    // The first part of the depth goes straight to the result.
    float* partials = scratch<CutSide, float>((depth.parts - 1) * size).data();
    forEachShare(rows.parts * columns.parts * depth.parts, [&](Index share) {
        const Index across = share % columns.parts, down = share / columns.parts % rows.parts;
        const Index deep = share / columns.parts / rows.parts;
        const Index row = rows.start(down), column = columns.start(across), step = depth.start(deep);
        multiplyBlock(product,
                      {rows.lengthOf(down), columns.lengthOf(across), depth.lengthOf(deep), product.transposeLeft,
                       product.transposeRight, product.accumulate && deep == 0},
                      left + (product.transposeLeft ? step * product.rows + row : row * product.depth + step),
                      right +
                          (product.transposeRight ? column * product.depth + step : step * product.columns + column),
                      (deep == 0 ? result : partials + (deep - 1) * size) + row * product.columns + column);
    });
    if (depth.parts == 1)
        return;
    inPieces(size, depth.parts - 1, [&](Index begin, Index end) {
        for (Index part = 1; part < depth.parts; ++part)
            vectorised(begin, end,
                       [result, partial = partials + (part - 1) * size](Index i) { result[i] += partial[i]; });
    });
}

void multiplyWhole(const MatrixProduct& product, const float* left, const float* right, float* result)
{
    multiplyBlock(product, product, left, right, result);
}

} // namespace strata::cpu
