#pragma once

#include "cpu/Parallel.h"
#include "cpu/products/SmallProduct.h"
#include "cpu/products/Transpose.h"

/// Products in bf16 on AMX, whose registers are tiles of 16 × 16 words.
namespace strata::cpu {

/// Whether the processor has them, the system allows them, and they get a small product right.
bool hasMatrixUnits();
void multiplyOnMatrixUnits(const SmallProduct& product, const float* left, const float* right, float* result);

/// It sums 2 × 2 tiles of the result at a time. `Tiles` has the instructions, so that a test can stand in for them.
template <typename Tiles>
class TiledProduct {
public:
    /// The product's panels are those of AVX-512.
    static constexpr Index widestPanel = 64;

    TiledProduct(const SmallProduct& product, const float* left, const float* right)
        : m_product(product), m_left(left), m_right(right), m_wholeDepth(product.depth / side * side)
    {
    }

    void operator()(float* result) const
    {
        const Index step = ceilDivide(m_product.depth, side) * side + side;
        const Rows left{scratch<TiledProduct, float>(2 * side * step).data(), step};
        for (Index row = 0; row < m_product.rows; row += 2 * side) {
            const Index rows = std::min(2 * side, m_product.rows - row);
            gatherLeft(row, rows, left);
            for (Index column = 0; column < m_product.columns; column += 2 * side)
                multiply(left, rows, column, Rows{result, m_product.resultRowStep}.from(row, column));
        }
    }

private:
    static constexpr Index side = 16;
    using Square = std::array<float, 4 * side * side>;

    Index rowOffset(Index row) const
    {
        return m_product.leftRowOffsets ? m_product.leftRowOffsets[row] : row * m_product.leftRowStep;
    }
    Index depthOffset(Index step) const
    {
        return m_product.leftRowOffsets ? m_product.leftDepthOffsets[step] : step * m_product.leftDepthStep;
    }

    /// A tile's rows lie a fixed step apart, which those of windows and of a transposed matrix do not.
    void gatherLeft(Index firstRow, Index rows, Rows to) const
    {
        for (Index step = 0; step < m_product.depth; step += side) {
            const Index steps = std::min(side, m_product.depth - step);
            for (Index row = 0; row < rows; row += side)
                gatherTile(firstRow + row, std::min(side, rows - row), step, steps, to.from(row, step));
        }
        for (Index row = 0; m_wholeDepth < m_product.depth && row < rows; ++row)
            std::fill(to[row] + m_product.depth, to[row] + m_wholeDepth + side, 0.0F);
    }

    void gatherTile(Index firstRow, Index rows, Index firstStep, Index steps, Rows to) const
    {
        const auto follow = [](Index first, Index count, auto offsetOf) {
            Index next = 1;
            while (next < count && offsetOf(first + next) == offsetOf(first) + next)
                ++next;
            return next == count;
        };
        const auto copy = [](const float* from, Index count, float* target) {
            forEachVector(count, [=](Index i, auto lanes) { store(load(from + i, lanes), target + i, lanes); });
        };
        if (follow(firstStep, steps, [this](Index step) { return depthOffset(step); })) {
            for (Index row = 0; row < rows; ++row)
                copy(m_left + rowOffset(firstRow + row) + depthOffset(firstStep), steps, to[row]);
        } else if (follow(firstRow, rows, [this](Index row) { return rowOffset(row); })) {
            alignas(64) Square turned;
            for (Index step = 0; step < steps; ++step)
                copy(m_left + rowOffset(firstRow) + depthOffset(firstStep + step), rows, &turned[step * side]);
            transpose({turned.data(), side}, steps, rows, to);
        } else {
            for (Index row = 0; row < rows; ++row) {
                for (Index step = 0; step < steps; ++step)
                    to[row][step] = m_left[rowOffset(firstRow + row) + depthOffset(firstStep + step)];
            }
        }
    }

    void multiply(Rows left, Index rows, Index column, Rows result) const
    {
        const bool packed = m_product.rightRowStep == SmallProduct::inPanels;
        const Index panel = column / widestPanel * widestPanel;
        const Index columns = ceilDivide(m_product.columns, side) * side;
        const Index width = std::min(2 * side, columns - column);
        const Index rightStep = packed ? std::min(widestPanel, columns - panel) : m_product.rightRowStep;
        const float* right = m_right + (packed ? panel * m_product.depth + column - panel : column);
        // With one tile's width, the second is a copy that nothing reads.
        const Index second = width - side;
        alignas(64) Square square;
        Tiles::clearSums();
        for (Index step = 0; step < m_wholeDepth; step += side)
            Tiles::add(left.from(0, step), right + step * rightStep, right + step * rightStep + second, rightStep);
        if (m_wholeDepth < m_product.depth) {
            square.fill(0);
            for (Index step = m_wholeDepth; step < m_product.depth; ++step)
                std::copy_n(right + step * rightStep, width, &square[(step - m_wholeDepth) * 2 * side]);
            Tiles::add(left.from(0, m_wholeDepth), square.data(), square.data() + second, 2 * side);
        }
        const Rows sums{square.data(), 2 * side};
        Tiles::storeSums(sums);
        for (Index row = 0; row < rows; ++row) {
            for (Index at = 0; at < width; at += vectorWidth)
                store(m_product.accumulate ? load(sums[row] + at) + load(result[row] + at) : load(sums[row] + at),
                      result[row] + at);
        }
    }

    const SmallProduct& m_product;
    const float* m_left;
    const float* m_right;
    Index m_wholeDepth;
};

} // namespace strata::cpu
