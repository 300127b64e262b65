#include "cpu/Convolver.h"
#include "cpu/SmallProduct.h"
#include "cpu/Tiles.h"
#include "cpu/Vectors.h"
#include "cpu/WinogradTransforms.h"

#include <utility>

namespace strata::cpu {
namespace {

using namespace winograd;

/// Outputs along each side of a tile.
constexpr int tileStep = 4;

// Names for scratch memory.
struct Filters;
struct FirstBlock;
struct SecondBlock;
struct Zeros;
struct Discarded;

/// Each thread takes a block of tiles to the points, multiplies there, and takes the result back, all in its cache.
/// Blocks are [tile][point][channel], and filters [point][input][output].
template <int Width, int Axes, int Kernel>
class Winograd final : public Convolver {
public:
    void convolve(const Convolution& shape, float* x, float* weight, float* bias, float* y) override
    {
        const Index inputs = shape.inputChannels;
        const float* filters = filtersAtPoints(inputs, shape.outputChannels, [=](Index in, Index out, int tap) {
            return weight[(out * inputs + in) * taps + tap];
        });
        correlate(shape.samples, inputOf(shape, x), filters, bias, outputOf(shape, y));
    }

    /// A correlation too, with the filters turned round.
    void inputGradient(const Convolution& shape, float* weight, float* dy, float* dx) override
    {
        const Index inputs = shape.inputChannels;
        const float* filters = filtersAtPoints(shape.outputChannels, inputs, [=](Index out, Index in, int tap) {
            return weight[(out * inputs + in) * taps + taps - 1 - tap];
        });
        Image from = outputOf(shape, dy);
        Image to = inputOf(shape, dx);
        for (int axis = 0; axis < Axes; ++axis)
            from.before[axis] = Kernel - 1 - std::exchange(to.before[axis], 0);
        correlate(shape.samples, from, filters, nullptr, to);
    }

    void weightGradient(const Convolution& shape, float* x, float* dy, float* dWeight) override
    {
        const Image from = inputOf(shape, x);
        const Image to = outputOf(shape, dy);
        const Grid tiles(shape.samples, to.sizes);
        const Index filterSize = from.channels * to.channels;
        const Index block = blockSize(from, to);
        const Index sumSize = points * filterSize;
        const Pieces pieces(tiles.count(), sumSize, 16 * block);
        const std::span<float> sums = scratch<Filters, float>(pieces.count() * sumSize);

        pieces.forEach([&](Index piece, Index begin, Index end) {
            float* own = &sums[piece * sumSize];
            std::fill_n(own, sumSize, 0.0F);
            float* inputs = scratch<FirstBlock, float>(block * tileSize(from)).data();
            float* gradients = scratch<SecondBlock, float>(block * tileSize(to)).data();
            for (; begin < end; begin += block) {
                const SmallProduct product{.rows = from.channels,
                                           .columns = to.channels,
                                           .depth = std::min(block, end - begin),
                                           .leftRowStep = 1,
                                           .leftDepthStep = tileSize(from),
                                           .rightRowStep = tileSize(to),
                                           .resultRowStep = to.channels};
                gather<ToPoints<inputMatrix>>(tiles, begin, product.depth, from, inputs);
                gather<ToPoints<outputMatrix>>(tiles, begin, product.depth, to, gradients);
                for (Index point = 0; point < points; ++point) {
                    float* sum = own + point * filterSize;
                    product(inputs + point * from.channels, gradients + point * to.channels, sum, sum);
                }
            }
        });
        addFiltersFromPoints(sums, from.channels, to.channels, dWeight);
    }

private:
    using Simd = Vectors<Width>;
    using Vector = typename Simd::Vector;
    using Grid = Tiles<Axes, tileStep>;
    using Image = typename Grid::Image;

    static constexpr int side = tileStep + Kernel - 1;
    static constexpr int points = power(side, Axes);
    static constexpr int taps = power(Kernel, Axes);
    static constexpr auto inputMatrix = vanishingPolynomials<side>();
    static constexpr auto filterMatrix = powersOfPoints<side, Kernel>(true);
    static constexpr auto outputMatrix = powersOfPoints<side, tileStep>(false);

    static Image inputOf(const Convolution& shape, float* values)
    {
        Image image{.values = values, .channels = shape.inputChannels};
        for (int axis = 0; axis < Axes; ++axis) {
            image.sizes[axis] = shape.window[axis].input;
            image.before[axis] = shape.window[axis].padding.before;
        }
        return image;
    }

    static Image outputOf(const Convolution& shape, float* values)
    {
        Image image{.values = values, .channels = shape.outputChannels};
        std::ranges::transform(shape.window, image.sizes.begin(), &WindowAxis::output);
        return image;
    }

    static Index tileSize(const Image& image) { return spaced(points * image.channels); }

    /// Few tiles stay in the cache, but all filters are read once for each block, so larger filters want more tiles.
    static Index blockSize(const Image& from, const Image& to)
    {
        const Index balanced = from.channels * to.channels / (from.channels + to.channels);
        return 12 * std::clamp<Index>(ceilDivide<Index>(balanced, 12), 1, 6);
    }

    template <typename Line>
    static void gather(const Grid& tiles, Index first, Index count, const Image& image, float* block)
    {
        const Index channels = image.channels;
        float* zeros = scratch<Zeros, float>(channels).data();
        std::array<float*, power(Line::inputs, Axes)> cells{};
        for (Index tile = first; tile < first + count; ++tile, block += tileSize(image)) {
            tiles.template locate<Line::inputs>(tile, image, zeros, cells.data());
            for (Index c = 0; c < channels; c += Width)
                transform<Line, Axes>(
                    [&](int cell) { return Simd::load(cells[cell] + c); },
                    [&](int point, Vector value) { Simd::store(value, block + point * channels + c); });
        }
    }

    static void scatter(const Grid& tiles, Index first, Index count, const float* block, const float* bias,
                        const Image& image)
    {
        const Index channels = image.channels;
        float* discarded = scratch<Discarded, float>(channels).data();
        std::array<float*, power(tileStep, Axes)> cells{};
        for (Index tile = first; tile < first + count; ++tile, block += tileSize(image)) {
            tiles.template locate<tileStep>(tile, image, discarded, cells.data());
            for (Index c = 0; c < channels; c += Width) {
                const Vector offset = bias ? Simd::load(bias + c) : Vector{};
                transform<FromPoints<outputMatrix>, Axes>(
                    [&](int point) { return Simd::load(block + point * channels + c); },
                    [&](int cell, Vector value) { Simd::store(value + offset, cells[cell] + c); });
            }
        }
    }

    static void correlate(Index samples, const Image& from, const float* filters, const float* bias, const Image& to)
    {
        const Grid tiles(samples, to.sizes);
        const Index filterSize = from.channels * to.channels;
        const Index block = blockSize(from, to);
        const auto correlateTiles = [&](Index begin, Index end) {
            float* inputs = scratch<FirstBlock, float>(block * tileSize(from)).data();
            float* outputs = scratch<SecondBlock, float>(block * tileSize(to)).data();
            for (; begin < end; begin += block) {
                const SmallProduct product{.rows = std::min(block, end - begin),
                                           .columns = to.channels,
                                           .depth = from.channels,
                                           .leftRowStep = tileSize(from),
                                           .rightRowStep = to.channels,
                                           .resultRowStep = tileSize(to)};
                gather<ToPoints<inputMatrix>>(tiles, begin, product.rows, from, inputs);
                for (Index point = 0; point < points; ++point)
                    product(inputs + point * from.channels, filters + point * filterSize,
                            outputs + point * to.channels);
                scatter(tiles, begin, product.rows, outputs, bias, to);
            }
        };
        inPieces(tiles.count(), points * filterSize, correlateTiles, 4 * block);
    }

    template <typename WeightAt>
    static const float* filtersAtPoints(Index inputs, Index outputs, WeightAt weightAt)
    {
        float* filters = scratch<Filters, float>(points * inputs * outputs).data();
        forEachItem(inputs, points * outputs, [=](Index in) {
            for (Index out = 0; out < outputs; out += Width) {
                Vector cells[taps];
                for (int lane = 0; lane < Width; ++lane) {
                    for (int tap = 0; tap < taps; ++tap)
                        cells[tap][lane] = weightAt(in, out + lane, tap);
                }
                transform<ToPoints<filterMatrix>, Axes>([&](int tap) { return cells[tap]; },
                                                        [&](int point, Vector value) {
                                                            Simd::store(
                                                                value, filters + (point * inputs + in) * outputs + out);
                                                        });
            }
        });
        return filters;
    }

    /// `sums` has the sum of each piece.
    static void addFiltersFromPoints(std::span<const float> sums, Index inputs, Index outputs, float* dWeight)
    {
        const Index filterSize = inputs * outputs;
        forEachItem(filterSize / Width, points * Width, [=](Index vector) {
            const auto total = [&](int point) {
                Vector sum = {};
                for (Index at = point * filterSize + vector * Width; at < std::ssize(sums); at += points * filterSize)
                    sum += Simd::load(&sums[at]);
                return sum;
            };
            Vector cells[taps];
            transform<FromPoints<filterMatrix>, Axes>(total, [&](int tap, Vector value) { cells[tap] = value; });
            for (int lane = 0; lane < Width; ++lane) {
                float* filter =
                    dWeight + ((vector * Width % outputs + lane) * inputs + vector * Width / outputs) * taps;
                for (int tap = 0; tap < taps; ++tap)
                    filter[tap] += cells[tap][lane];
            }
        });
    }
};

/// Compares rough costs, in multiplications. Tiles that hang over the edge, and the transforms, eat into the gain.
bool savesTime(const Convolution& shape)
{
    const double pairs = 1.0 * shape.inputChannels * shape.outputChannels;
    double direct = shape.samples * pairs;
    double tiles = shape.samples;
    double points = 1;
    for (const WindowAxis& axis : shape.window) {
        direct *= axis.output() * axis.size;
        tiles *= ceilDivide(axis.output(), tileStep);
        points *= tileStep + axis.size - 1;
    }
    const double transforms = 8.0 * std::ssize(shape.window) * (shape.inputChannels + shape.outputChannels);
    const double filters =
        (32 + 16 * Pieces(static_cast<Index>(tiles), static_cast<Index>(points * pairs)).threads()) * pairs;
    return points * (tiles * (pairs + transforms) + filters) < direct;
}

template <int Axes, int Kernel>
Convolver* ifItSuits(const Convolution& shape)
{
    const auto fits = [](const WindowAxis& axis) {
        return axis.size == Kernel && axis.stride == 1 && axis.dilation == 1;
    };
    const int commonFactor = std::gcd(shape.inputChannels, shape.outputChannels);
    if (shape.window.size() != Axes || !std::ranges::all_of(shape.window, fits) || shape.groups > 1 ||
        commonFactor % channelMultiple != 0 || !savesTime(shape))
        return nullptr;
    static Winograd<widestVector, Axes, Kernel> wide;
    static Winograd<narrowVector, Axes, Kernel> narrow;
    return commonFactor % widestVector == 0 ? static_cast<Convolver*>(&wide) : &narrow;
}

} // namespace

Convolver* winogradFor(const Convolution& shape)
{
    for (const auto candidate : {ifItSuits<2, 3>, ifItSuits<2, 5>, ifItSuits<3, 3>}) {
        if (Convolver* convolver = candidate(shape))
            return convolver;
    }
    return nullptr;
}

} // namespace strata::cpu
