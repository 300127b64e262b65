#include "cpu/products/Transpose.h"

#include <algorithm>
#include <utility>

namespace strata::cpu {
namespace {

template <Index First, std::size_t... Lane>
Vector interleaved(Vector left, Vector right, std::index_sequence<Lane...> /*lanes*/)
{
    return __builtin_shufflevector(left, right, (First + Lane / 2 + Lane % 2 * vectorWidth)...);
}

/// A perfect shuffle of the rows moves one bit of the row's number into the column's, so log₂ of them swap the two.
[[gnu::always_inline]] inline void transposeSquare(Vector (&square)[vectorWidth])
{
    constexpr Index half = vectorWidth / 2;
    constexpr auto lanes = std::make_index_sequence<vectorWidth>();
#pragma GCC unroll 4
    for (Index round = 1; round < vectorWidth; round *= 2) {
        Vector shuffled[vectorWidth];
#pragma GCC unroll 8
        for (Index row = 0; row < half; ++row) {
            shuffled[2 * row] = interleaved<0>(square[row], square[row + half], lanes);
            shuffled[2 * row + 1] = interleaved<half>(square[row], square[row + half], lanes);
        }
#pragma GCC unroll 16
        for (Index row = 0; row < vectorWidth; ++row)
            square[row] = shuffled[row];
    }
}

/// Calls `put(column, firstRow, vector, lanes)` for each part of each column.
template <typename Put>
void forEachColumn(Rows from, Index rows, Index columns, Put put)
{
    forEachVector(rows, [&](Index firstRow, auto height) {
        forEachVector(columns, [&](Index firstColumn, auto width) {
            Vector square[vectorWidth];
#pragma GCC unroll 16
            for (Index row = 0; row < vectorWidth; ++row)
                square[row] = row < height ? load(from[firstRow + row] + firstColumn, width) : Vector{};
            transposeSquare(square);
#pragma GCC unroll 16
            for (Index column = 0; column < vectorWidth; ++column) {
                if (column < width)
                    put(firstColumn + column, firstRow, square[column], height);
            }
        });
    });
}

} // namespace

void transpose(Rows from, Index rows, Index columns, Rows to)
{
    forEachColumn(from, rows, columns,
                  [=](Index column, Index firstRow, Vector vector, auto) { store(vector, to[column] + firstRow); });
}

void addTransposed(Rows from, Index rows, Index columns, Rows to)
{
    forEachColumn(from, rows, columns, [=](Index column, Index firstRow, Vector vector, auto lanes) {
        store(load(to[column] + firstRow, lanes) + vector, to[column] + firstRow, lanes);
    });
}

} // namespace strata::cpu
