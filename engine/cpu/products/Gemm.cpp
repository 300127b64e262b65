#include "cpu/products/Gemm.h"

#include "cpu/products/Lookahead.h"

namespace strata::cpu {
namespace {

// Names for scratch memory.
struct Untransposed;
struct LeftBlock;
struct RightPanel;
struct BlockSums;
struct PartialSums;

/// One side of a product, cut into blocks that are nearly equal.
struct BlockedAxis {
    BlockedAxis(Index whole, Index longest, Index unit)
        : length(whole), block(ceilDivide(ceilDivide(whole, ceilDivide(whole, longest)), unit) * unit)
    {
    }

    Index blocks() const { return ceilDivide(length, block); }
    Range operator[](Index index) const { return Range{0, length}.part(index * block, block); }

    Index length;
    Index block;
};

/// A thread sums one block of the result at a time in its cache, a stretch of the depth after the other. A product with
/// too few blocks for the threads is also cut along its depth, into parts that are added up in the end.
class BlockedProduct {
public:
    BlockedProduct(const Gemm& gemm, PackedWeights* store)
        : m_gemm(gemm),
          m_right{gemm.right, gemm.sizes.transposeRight, gemm.sizes.depth, gemm.sizes.columns, gemm.factors},
          m_threads(Pieces(work(), 1).threads()),
          m_rows(gemm.sizes.rows, longestRows(), rowUnit),
          m_columns(gemm.sizes.columns, widestBlock, panelWidth),
          m_depth(gemm.sizes.depth, longestStretch(), 32)
    {
        cutForThreads();
        const bool isReread = m_rows.blocks() > 1 && m_right.packedSize() <= largestPacked;
        if (store && (isReread || store->keeps(m_right.key(), m_right.packedSize())))
            m_packed = m_right.packed(*store);
    }

    void run() const
    {
        float* partials = m_parts > 1 ? scratch<PartialSums, float>(m_parts * partSize()).data() : nullptr;
        forEachItem(blocks() * m_parts, work() / blocks() / m_parts + 1, [&](Index item) {
            const Range rows = m_rows[item % blocks() / m_columns.blocks()];
            const Range columns = m_columns[item % m_columns.blocks()];
            if (partials)
                sumIntoPart(rows, columns, item / blocks(), partials);
            else
                sumAndWrite(rows, columns);
        });
        if (partials)
            addUp(partials);
    }

private:
    /// Every height of SmallProduct's patches divides it, and so does the width of a vector.
    static constexpr Index rowUnit = 48;
    static constexpr Index widestBlock = 768;
    static constexpr Index largestPacked = 1 << 22;

    Index blocks() const { return m_rows.blocks() * m_columns.blocks(); }

    void cutForThreads()
    {
        const Index wanted = m_threads == 1 ? 1 : 4 * m_threads;
        if (isSmallResult())
            m_parts = std::clamp<Index>(m_depth.blocks() / 4, 1, ceilDivide(wanted, blocks()));
        while (blocks() * m_parts < wanted && m_columns.block > panelWidth)
            m_columns = BlockedAxis(m_columns.length, m_columns.block / 2, panelWidth);
        while (blocks() * m_parts < m_threads && m_rows.block > rowUnit)
            m_rows = BlockedAxis(m_rows.length, m_rows.block / 2, rowUnit);
    }

    Index work() const
    {
        const auto [rows, columns, depth, transposeLeft, transposeRight, accumulate] = m_gemm.sizes;
        return rows * (columns + depth) + (rows + 8) * columns * depth / multiplicationsPerValue;
    }

    bool isSmallResult() const { return m_gemm.sizes.rows * m_gemm.sizes.columns <= 1 << 16; }

    /// The block of a thin product stays in the first cache. Otherwise it is tall, to read the right side seldom.
    Index longestRows() const
    {
        const MatrixProduct& sizes = m_gemm.sizes;
        if (sizes.depth * sizes.columns <= 1 << 14)
            return rowUnit;
        return sizes.rows <= 6 * rowUnit || m_right.packedSize() > largestPacked ? 6 * rowUnit : 2 * rowUnit;
    }

    Index longestStretch() const
    {
        const Index words = m_gemm.sizes.transposeLeft ? (isSmallResult() ? 96 : 256) : 384;
        return m_gemm.factors == Factors::Fp32 ? words : 2 * words;
    }

    Index partStep() const { return inWholeVectors(m_columns.length); }
    Index partSize() const { return m_rows.length * partStep() + aligned(m_rows.length); }

    /// Gives the block's rows of the left side, or its steps if it is transposed.
    Rows readLeft(Range rows, Range steps) const
    {
        const Factors factors = m_gemm.factors;
        const Index words = wordsFor(steps.count, factors);
        if (m_gemm.sizes.transposeLeft) {
            const Index step = rows.count <= 64 ? rows.count : spaced(rows.count);
            const Rows block{scratch<LeftBlock, float>(words * step).data(), step};
            m_gemm.left.copyAsDepth(steps, rows, factors, block);
            return block;
        }
        if (const Rows stored = m_gemm.left.inPlace(rows.first, steps.first, factors); stored.values)
            return stored;
        const Index step = words <= 64 ? words : spaced(words);
        const Rows block{scratch<LeftBlock, float>(rows.count * step).data(), step};
        m_gemm.left.copy(rows, steps, alongChannels(factors), block);
        return block;
    }

    const float* readPanel(Range steps, Index column) const
    {
        const Index width = widthOfPanel(column, m_columns.length);
        const Factors factors = m_gemm.factors;
        if (m_packed)
            return m_packed + column * wordsFor(m_depth.length, factors) + wordsFor(steps.first, factors) * width;
        float* panel = scratch<RightPanel, float>(wordsFor(steps.count, factors) * width).data();
        m_right.packPanel(steps, column, panel);
        return panel;
    }

    void lookAhead(Range rows, Range columns, Index stretch) const
    {
        Lookahead::restart();
        const bool isLast = stretch + 1 == m_depth.blocks();
        if (const std::optional<Reader> addend = m_gemm.result.addend(); addend && isLast)
            addend->expect(rows, columns);
        const Range nextRows = isLast ? Range{0, m_rows.length}.part(rows.first + rows.count, m_rows.block) : rows;
        const Range nextSteps = m_depth[isLast ? 0 : stretch + 1];
        if (m_gemm.sizes.transposeLeft)
            m_gemm.left.expect(nextSteps, nextRows);
        else
            m_gemm.left.expect(nextRows, nextSteps);
        if (!m_packed && !m_right.transposed)
            m_gemm.right.expect(nextSteps, columns);
    }

    void sum(Range rows, Range columns, Index part, Rows sums, float* leftSums) const
    {
        const bool transposed = m_gemm.sizes.transposeLeft;
        const Index first = m_depth.blocks() * part / m_parts;
        for (Index stretch = first; stretch < m_depth.blocks() * (part + 1) / m_parts; ++stretch) {
            const Range steps = m_depth[stretch];
            const Rows left = readLeft(rows, steps);
            lookAhead(rows, columns, stretch);
            if (m_gemm.leftSums && columns.first == 0)
                m_gemm.left.addSums(steps, rows, leftSums);
            for (Index column = 0; column < columns.count; column += panelWidth) {
                const SmallProduct product{.rows = rows.count,
                                           .columns = widthOfPanel(column, columns.count),
                                           .depth = wordsFor(steps.count, m_gemm.factors),
                                           .leftRowStep = transposed ? 1 : left.step,
                                           .leftDepthStep = transposed ? left.step : 1,
                                           .resultRowStep = sums.step,
                                           .factors = m_gemm.factors,
                                           .accumulate = stretch > first};
                product(left.values, readPanel(steps, columns.first + column), sums.values + column);
            }
        }
    }

    void sumAndWrite(Range rows, Range columns) const
    {
        const Index step = columns.count < 256 ? inWholeVectors(columns.count) : spaced(columns.count);
        const Rows sums{scratch<BlockSums, float>(rows.count * step).data(), step};
        sum(rows, columns, 0, sums, m_gemm.leftSums ? m_gemm.leftSums + rows.first : nullptr);
        m_gemm.result.write(sums, rows, columns);
    }

    /// A part has a whole result, and then the left side's sums.
    void sumIntoPart(Range rows, Range columns, Index part, float* partials) const
    {
        const Rows own{partials + part * partSize(), partStep()};
        float* leftSums = own[m_rows.length] + rows.first;
        if (columns.first == 0)
            std::fill_n(leftSums, rows.count, 0.0F);
        sum(rows, columns, part, own.from(rows.first, columns.first), leftSums);
    }

    void addUp(float* partials) const
    {
        const auto addParts = [&](Index begin, Index end) {
            for (Index part = 1; part < m_parts; ++part)
                vectorised(begin, end,
                           [partials, start = part * partSize()](Index i) { partials[i] += partials[start + i]; });
        };
        inPieces(m_rows.length, m_parts * partStep(), [&](Index begin, Index end) {
            addParts(begin * partStep(), end * partStep());
            m_gemm.result.write(Rows{partials, partStep()}.from(begin), {begin, end - begin}, {0, m_columns.length});
        });
        if (!m_gemm.leftSums)
            return;
        const Index start = m_rows.length * partStep();
        addParts(start, start + m_rows.length);
        vectorised(0, m_rows.length, [&](Index row) { m_gemm.leftSums[row] += partials[start + row]; });
    }

    const Gemm& m_gemm;
    RightFactor m_right;
    Index m_threads;
    BlockedAxis m_rows;
    BlockedAxis m_columns;
    BlockedAxis m_depth;
    Index m_parts = 1;
    const float* m_packed = nullptr;
};

} // namespace

void RightFactor::packPanel(Range steps, Index firstColumn, float* to) const
{
    const Range own = Range{0, columns}.part(firstColumn, panelWidth);
    const Rows panel{to, inWholeVectors(own.count)};
    if (!transposed) {
        reader.copyAsDepth(steps, own, factors, panel);
        return;
    }
    const Index words = wordsFor(steps.count, factors);
    for (Index column = 0; column < own.count; column += vectorWidth) {
        const Range some = own.part(column, vectorWidth);
        Rows rows = reader.inPlace(some.first, steps.first, factors);
        if (!rows.values) {
            rows = {scratch<Untransposed, float>(vectorWidth * spaced(words)).data(), spaced(words)};
            reader.copy(some, steps, alongChannels(factors), rows);
        }
        transpose(rows, some.count, words, panel.from(0, column));
    }
}

void RightFactor::pack(float* to) const
{
    // Each item reads a part of the matrix that lies together.
    const Index stretch = transposed ? 4096 : 32;
    const Index panels = ceilDivide(columns, panelWidth);
    const Index stretches = ceilDivide(depth, stretch);
    forEachItem(panels * stretches, 2 * panelWidth * std::min(stretch, depth), [&](Index item) {
        const Index column = item % panels * panelWidth;
        const Range steps = Range{0, depth}.part(item / panels * stretch, stretch);
        packPanel(steps, column,
                  to + column * wordsFor(depth, factors) +
                      wordsFor(steps.first, factors) * widthOfPanel(column, columns));
    });
}

PackedWeights::Key RightFactor::key() const
{
    return {reader.inPlace(0, 0, Factors::Fp32).values,
            PackedWeights::Kernel::Product,
            {depth, columns, transposed, factors == Factors::Fp32}};
}

const float* RightFactor::packed(PackedWeights& store, int slot) const
{
    return store.get(key(), packedSize(), [this](float* to) { pack(to); }, slot);
}

void Gemm::run(PackedWeights* store) const
{
    BlockedProduct(*this, store).run();
}

} // namespace strata::cpu
