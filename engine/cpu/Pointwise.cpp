#include "cpu/Pointwise.h"

#include "compute/Buffer.h"
#include "cpu/Parallel.h"
#include "cpu/SmallProduct.h"

namespace strata::cpu::pointwise {
namespace {

using Simd = Vectors<narrowVector>;

/// A name for scratch memory.
struct Weights;

Index positionsOf(const Convolution& shape)
{
    Index positions = shape.samples;
    for (const WindowAxis& axis : shape.window)
        positions *= axis.input;
    return positions;
}

/// A matrix with a row for each position, which is normalised as it is read.
struct Rows {
    struct Block {
        const float* values = nullptr;
        Index rowStep = 0;
    };

    const float* values = nullptr;
    Index count = 0;
    Index channels = 0;
    Normaliser normaliser;

    /// It lasts until the calling thread's next.
    Block block(Index first, Index rows) const
    {
        const Index width = channels;
        const float* from = values + first * width;
        if (!normaliser.table)
            return {from, width};
        const Index rowStep = spaced(width);
        const float floor = floorOf(normaliser.rectify);
        const float* mean = normaliser.table + Mean * width;
        const float* factor = normaliser.table + Factor * width;
        const float* shift = normaliser.table + Shift * width;
        float* to = scratch<Rows, float>(rows * rowStep).data();
        for (Index row = 0; row < rows; ++row) {
            for (Index c = 0; c < width; c += narrowVector)
                Simd::store(normalised(Simd::load(from + row * width + c), Simd::load(mean + c), Simd::load(factor + c),
                                       Simd::load(shift + c), floor),
                            to + row * rowStep + c);
        }
        return {to, rowStep};
    }
};

/// Lays a matrix out for SmallProduct::inPanels.
const float* inPanels(const float* matrix, Index rows, Index columns, bool transposed)
{
    const Index rowStep = transposed ? 1 : columns;
    const Index columnStep = transposed ? rows : 1;
    float* panels = scratch<Weights, float>(rows * columns).data();
    inPieces(rows, 4 * columns, [=](Index begin, Index end) {
        for (Index column = 0, width = 0; column < columns; column += width) {
            width = SmallProduct::panelWidth(columns - column);
            for (Index row = begin; row < end; ++row) {
                const float* from = matrix + row * rowStep + column * columnStep;
                float* to = panels + column * rows + row * width;
                vectorised(0, width, [=](Index i) { to[i] = from[i * columnStep]; });
            }
        }
    });
    return panels;
}

void multiply(const Rows& left, const float* panels, Index columns, const float* bias, const float* addend,
              float* result)
{
    // Pieces are cut between whole patches of SmallProduct.
    static constexpr Index patch = 12;
    static constexpr Index rowsInBlock = 4 * patch;
    const auto multiplyPatches = [&](Index firstPatch, Index endPatch) {
        const Index end = std::min(patch * endPatch, left.count);
        for (Index row = patch * firstPatch; row < end; row += rowsInBlock) {
            const Index rows = std::min(rowsInBlock, end - row);
            const Rows::Block block = left.block(row, rows);
            const SmallProduct product{.rows = rows,
                                       .columns = columns,
                                       .depth = left.channels,
                                       .leftRowStep = block.rowStep,
                                       .resultRowStep = columns,
                                       .bias = bias};
            product(block.values, panels, result + row * columns, addend ? addend + row * columns : nullptr);
        }
    };
    const Index workOfRow = left.channels + columns + left.channels * columns / 32;
    inPieces(ceilDivide(left.count, patch), patch * workOfRow, multiplyPatches, 4 * rowsInBlock / patch);
}

void addRows(const float* matrix, Index rows, Index columns, float* sums)
{
    for (Index column = 0; column < columns; column += narrowVector) {
        Simd::Vector sum = {};
        for (Index row = 0; row < rows; ++row)
            sum += Simd::load(matrix + row * columns + column);
        Simd::store(sum + Simd::load(sums + column), sums + column);
    }
}

} // namespace

bool suits(const Convolution& shape)
{
    const auto readsItsOwnCell = [](const WindowAxis& axis) {
        return axis.size == 1 && axis.stride == 1 && axis.padding == Padding{};
    };
    if (shape.groups > 1 || std::gcd(shape.inputChannels, shape.outputChannels) % channelMultiple != 0 ||
        !std::ranges::all_of(shape.window, readsItsOwnCell))
        return false;
    // Each thread goes over all the weights a few times, which takes this many rows to make up for.
    constexpr Index fewestRowsEach = 128;
    const Index rows = positionsOf(shape);
    return rows >= fewestRowsEach * Pieces(rows, Index{shape.inputChannels} * shape.outputChannels).threads();
}

void convolve(const Convolution& shape, Normaliser normaliser, const float* x, const float* weight, const float* bias,
              const float* addend, float* y)
{
    multiply({x, positionsOf(shape), shape.inputChannels, normaliser},
             inPanels(weight, shape.inputChannels, shape.outputChannels, true), shape.outputChannels, bias, addend, y);
}

void inputGradient(const Convolution& shape, const float* weight, const float* dy, float* dx)
{
    multiply({dy, positionsOf(shape), shape.outputChannels, {}},
             inPanels(weight, shape.outputChannels, shape.inputChannels, false), shape.inputChannels, nullptr, nullptr,
             dx);
}

void weightGradient(const Convolution& shape, Normaliser normaliser, const float* x, const float* dy, float* dWeight,
                    float* dBias)
{
    static constexpr Index rowsInBlock = 96;
    const Rows inputs{x, positionsOf(shape), shape.inputChannels, normaliser};
    const Index filters = shape.outputChannels;
    const Index weights = filters * inputs.channels;
    // Each piece has sums for the weights and then for the bias.
    const Index sumSize = aligned(weights + filters);
    const Pieces pieces(inputs.count, weights, 5 * rowsInBlock);
    float* sums = scratch<Weights, float>(pieces.count() * sumSize).data();
    pieces.forEach([&](Index piece, Index begin, Index end) {
        float* own = sums + piece * sumSize;
        std::fill_n(own, sumSize, 0.0F);
        for (Index row = begin; row < end; row += rowsInBlock) {
            const Index rows = std::min(rowsInBlock, end - row);
            const Rows::Block block = inputs.block(row, rows);
            const SmallProduct product{.rows = filters,
                                       .columns = inputs.channels,
                                       .depth = rows,
                                       .leftRowStep = 1,
                                       .leftDepthStep = filters,
                                       .rightRowStep = block.rowStep,
                                       .resultRowStep = inputs.channels};
            product(dy + row * filters, block.values, own, own);
            if (dBias)
                addRows(dy + row * filters, rows, filters, own + weights);
        }
    });

    const auto addUp = [&](Index first, Index count, float* total) {
        inPieces(count, pieces.count(), [&](Index begin, Index end) {
            for (Index piece = 0; piece < pieces.count(); ++piece)
                vectorised(begin, end, [total, own = sums + piece * sumSize + first](Index i) { total[i] += own[i]; });
        });
    };
    addUp(0, weights, dWeight);
    if (dBias)
        addUp(weights, filters, dBias);
}

} // namespace strata::cpu::pointwise
