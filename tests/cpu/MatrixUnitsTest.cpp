// Runs the product for AMX with its instructions written out as loops. That shows that every word reaches the right
// place in the right tile. It runs none of the real instructions, and says nothing of speed.

#include "cpu/products/MatrixUnits.h"
#include "Plain.h"
#include "support/Support.h"

#include <numeric>

using namespace strata;
using namespace strata::cpu;

namespace {

double productOfPairs(float left, float right)
{
    const auto half = [](float pair, int shift) {
        return double{std::bit_cast<float>(std::bit_cast<std::uint32_t>(pair) >> shift << 16)};
    };
    return half(left, 0) * half(right, 0) + half(left, 16) * half(right, 16);
}

plain::Values randomPairs(Index count, std::uint64_t seed)
{
    const plain::Values halves = plain::roundedToBf16(plain::randomValues(2 * count, seed));
    plain::Values pairs(count);
    for (Index i = 0; i < count; ++i)
        pairs[i] = std::bit_cast<float>(std::bit_cast<std::uint32_t>(halves[2 * i]) >> 16 |
                                        std::bit_cast<std::uint32_t>(halves[2 * i + 1]));
    return pairs;
}

struct TilesInSoftware {
    static inline std::array<std::array<double, 32>, 32> sums;

    static void clearSums() { sums = {}; }

    static void add(Rows left, const float* first, const float* second, Index rightStep)
    {
        for (int row = 0; row < 32; ++row) {
            for (int column = 0; column < 32; ++column) {
                const float* right = column < 16 ? first + column : second + column - 16;
                for (int step = 0; step < 16; ++step)
                    sums[row][column] += productOfPairs(left[row][step], right[step * rightStep]);
            }
        }
    }

    static void storeSums(Rows to)
    {
        for (int row = 0; row < 32; ++row)
            std::ranges::copy(sums[row], to[row]);
    }
};

constexpr Index rows = 45, columns = 112, depth = 37;

double errorOf(SmallProduct product, const std::function<Index(Index, Index)>& leftAt)
{
    product.rows = rows;
    product.columns = product.resultRowStep = columns;
    product.depth = depth;
    const plain::Values left = randomPairs(4 * rows * depth, 1), right = randomPairs(depth * columns, 2);
    plain::Values found = plain::randomValues(rows * columns, 3), expected = found;
    for (Index cell = 0; cell < rows * columns; ++cell) {
        const Index column = cell % columns, panel = product.rightRowStep ? 0 : column / 64 * 64;
        const Index width = product.rightRowStep ? columns : std::min<Index>(64, columns - panel);
        double sum = product.accumulate ? expected[cell] : 0;
        for (Index step = 0; step < depth; ++step)
            sum += productOfPairs(left[leftAt(cell / columns, step)],
                                  right[panel * depth + step * width + column - panel]);
        expected[cell] = static_cast<float>(sum);
    }
    TiledProduct<TilesInSoftware>(product, left.data(), right.data())(found.data());
    return plain::error(found, expected);
}

} // namespace

class MatrixUnitsTest : public QObject {
    Q_OBJECT

private slots:
    void plainRowsByPanels()
    {
        VERIFY_NEAR(errorOf({.leftRowStep = depth}, [](Index row, Index step) { return row * depth + step; }), 0, 1e-6);
    }

    void transposedRowsAreAdded()
    {
        const SmallProduct product{
            .leftRowStep = 1, .leftDepthStep = rows, .rightRowStep = columns, .accumulate = true};
        VERIFY_NEAR(errorOf(product, [](Index row, Index step) { return step * rows + row; }), 0, 1e-6);
    }

    void listedWindows()
    {
        std::array<int, rows> windows{};
        std::array<int, depth> taps{};
        for (int row = 0; row < rows; ++row)
            windows[row] = row < 20 ? row : 3 * row;
        for (int step = 0; step < depth; ++step)
            taps[step] = step / 20 * 500 + step;
        const SmallProduct product{.leftRowOffsets = windows.data(), .leftDepthOffsets = taps.data()};
        VERIFY_NEAR(errorOf(product, [&](Index row, Index step) { return windows[row] + taps[step]; }), 0, 1e-6);
    }
};

STRATA_TEST(MatrixUnitsTest)
#include "MatrixUnitsTest.moc"
