#include "gpu/Kernels.h"

#include "core/Error.h"
#include "core/Text.h"

#include <algorithm>
#include <bit>

namespace strata::gpu {
namespace {

/// Enough to fill a large card. It is fixed, so that the order of a sum does not depend on the card.
constexpr int busyGroups = 1024;

/// Leaves room in 32 bits for a loop to step past the end.
constexpr std::int64_t mostValues = 2'000'000'000;

} // namespace

Windows windowsOf(const Window& window, int channels, int groupChannels)
{
    std::array<WindowAxis, 3> axes;
    std::ranges::copy_backward(window, axes.end());
    const auto axis = [](const WindowAxis& from) {
        return Axis{from.input, from.output(), from.size, from.stride, from.dilation, from.padding.before};
    };
    return {axis(axes[0]), axis(axes[1]), axis(axes[2]), channels, groupChannels};
}

int Kernels::teamFor(std::int64_t size)
{
    return static_cast<int>(std::min<std::uint64_t>(std::bit_ceil<std::uint64_t>(size), GroupSize));
}

void Kernels::launch(std::string_view kernel, std::int64_t groups, std::span<const Argument> arguments)
{
    for (const Argument& given : arguments) {
        if (given.array.size > mostValues)
            throw InputError("An array of {} values is more than the limit of {} on a GPU. Lower training.batch_size.",
                             formatCount(given.array.size), formatCount(mostValues));
    }
    if (groups > 0)
        m_driver->launch(kernel, groups, arguments);
}

void Kernels::sum(Summation summation, const Summands& arrays)
{
    constexpr int widestTile = 32;
    constexpr int fewestRowsPerLane = 16;
    summation.samples = std::max(summation.samples, 1);
    summation.rows = static_cast<int>(arrays.x.size / summation.samples / summation.columns);
    if (summation.otherColumns == 0)
        summation.otherColumns = summation.columns;

    const int tiles = ceilDivide(summation.columns, widestTile);
    const int width = ceilDivide(summation.columns, tiles);
    const int groups = summation.samples * tiles;
    const int parts =
        std::max(std::min(summation.rows / (GroupSize / width * fewestRowsPerLane), busyGroups / groups), 1);
    const View partials = parts > 1 ? m_partials.take(2 * summation.samples * parts * summation.columns) : View();
    const auto pass = [&](int ownParts, int earlierParts) {
        inGroups("sumColumns", groups * ownParts, summation, width, ownParts, earlierParts, arrays.x, arrays.other,
                 arrays.table, partials, arrays.first, arrays.second);
    };
    pass(parts, 0);
    if (parts > 1)
        pass(1, parts);
}

void Kernels::transpose(int rows, int columns, bool adds, View from, View to)
{
    const std::int64_t tiles = std::int64_t{ceilDivide<int>(rows, TileSize)} * ceilDivide<int>(columns, TileSize);
    inGroups("transpose", from.size / rows / columns * tiles, rows, columns, adds, from, to);
}

void Kernels::multiply(MatrixProduct product, View left, View right, View result)
{
    const std::int64_t leftWidth = product.transposeLeft ? product.rows : product.depth;
    const std::int64_t rightWidth = product.transposeRight ? product.depth : product.columns;
    const std::int64_t size = product.rows * product.columns;

    // A weight's gradient is a small matrix of long sums, which would leave most of a card idle. So shares of the
    // depth are multiplied side by side, and then added.
    constexpr std::int64_t shortestShare = 512;
    constexpr std::int64_t valuesPerGroup = 1024;
    const std::int64_t shares = std::min(product.depth / shortestShare, busyGroups * valuesPerGroup / size);
    if (product.transposeLeft && !product.transposeRight && shares > 1) {
        const std::int64_t depth = product.depth / shares;
        const View products = m_products.take(shares * size);
        m_driver->multiply({.rows = product.rows, .columns = product.columns, .depth = depth, .transposeLeft = true},
                           static_cast<int>(shares), {left, leftWidth, depth * leftWidth},
                           {right, rightWidth, depth * rightWidth}, {products, product.columns, size});
        sum({.outcome = product.accumulate ? OutcomeAdded : OutcomeSet, .columns = static_cast<int>(size), .factor = 1},
            {.x = products, .first = result});
        product.depth -= shares * depth;
        product.accumulate = true;
        left = left.slice(shares * depth * leftWidth, product.depth * leftWidth);
        right = right.slice(shares * depth * rightWidth, product.depth * rightWidth);
    }
    if (product.depth > 0)
        m_driver->multiply(product, 1, {left, leftWidth}, {right, rightWidth}, {result, product.columns});
}

} // namespace strata::gpu
