#include "cpu/products/FilterSums.h"
#include "cpu/products/MatrixUnits.h"
#include "cpu/products/Sweep.h"
#include "cpu/products/WinogradTransforms.h"

// A thread takes a box of tiles to the points, multiplies there, and takes the result back, all in its cache.
namespace strata::cpu::winograd {
namespace {

/// Outputs along each side of a tile.
constexpr int tileStep = 4;
/// The most floats of filters at the points that are made at a time, so that they stay in the last cache.
constexpr Index mostFilters = 2'400'000;

// Names for scratch memory.
struct Cells;
struct FirstBlock;
struct SecondBlock;

/// This is [point, tile, channel].
struct Block {
    static Index tileSizeFor(Index words) { return cellStepFor(inWholeVectors(words)); }

    template <typename Use>
    static Block make(Index points, Index tiles, Index words)
    {
        const Index pointStep = spaced(tiles * tileSizeFor(words));
        return {scratch<Use, float>(points * pointStep).data(), pointStep, tileSizeFor(words)};
    }

    float* operator[](Index point) const { return values + point * pointStep; }

    float* values;
    Index pointStep;
    Index tileSize;
};

[[gnu::always_inline]] inline void put(Vector value, Packing packing, float* to)
{
    if (packing == Packing::Fp32)
        store(value, to);
    else
        store(packing == Packing::FirstOfPair ? firstOfPairs(value) : withSecond(load(to), value), to);
}

/// In bf16, a vector of channels is paired with the next. Any order will do for a sum, if both factors keep to it.
std::pair<Packing, Index> packingAndWord(Index channel, Factors factors)
{
    if (factors == Factors::Fp32)
        return {Packing::Fp32, channel};
    return {channel / vectorWidth % 2 == 0 ? Packing::FirstOfPair : Packing::SecondOfPair,
            channel / (2 * vectorWidth) * vectorWidth + channel % vectorWidth};
}

template <int Axes, int Kernel>
class Tiling {
public:
    static constexpr int side = tileStep + Kernel - 1;
    static constexpr int points = power(side, Axes);
    static constexpr int taps = power(Kernel, Axes);
    static constexpr auto inputMatrix = vanishingPolynomials<side>();
    static constexpr auto filterMatrix = powersOfPoints<side, Kernel>(true);
    static constexpr auto outputMatrix = powersOfPoints<side, tileStep>(false);

    /// Few tiles stay in the cache, but all filters are read once for each box, and so are its margins.
    static constexpr Index inBox = Axes == 3 ? 40 : 48;
    static constexpr Extent fewestInBox = Axes == 3 ? Extent{1, 2, 2, 2} : Extent{1, 1, 1, 2};

    static Extent tilesOver(Extent cells)
    {
        for (int axis = firstAxis; axis <= lastAxis; ++axis)
            cells[axis] = ceilDivide<Index>(cells[axis], tileStep);
        return cells;
    }

    /// The cells of tiles that have `Side` of them a side, and begin `before` cells early.
    template <int Side>
    static Box cellsOf(Box tiles, const Extent& before = {})
    {
        for (int axis = firstAxis; axis <= lastAxis; ++axis)
            tiles[axis] = {tiles[axis].first * tileStep - before[axis], (tiles[axis].count - 1) * tileStep + Side};
        return tiles;
    }

    static Staged stagingFor(const Box& cells, Index channels)
    {
        const Index step = cellStepFor(inWholeVectors(channels));
        return {scratch<Cells, float>(product(cells.size()) * step).data(), stepsOf(cells.size(), step)};
    }

    /// `packingOf(channel)` gives the packing and the word of each vector of channels.
    template <typename Line, typename PackingOf>
    static void toPoints(const Box& tiles, Staged cells, Index channels, Block block, PackingOf packingOf)
    {
        const Extent steps = cells.steps;
        forEachTile(tiles, cells, block, [=](const float* corner, float* tile) {
            for (Index channel = 0; channel < channels; channel += vectorWidth) {
                const auto [packing, word] = packingOf(channel);
                withFlag(packing == Packing::Fp32, [&, packing = packing, word = word](auto isFp32) {
                    transform<Line, Axes>(corner + channel, &steps[firstAxis], [&](int point, Vector value) {
                        put(value, isFp32 ? Packing::Fp32 : packing, tile + point * block.pointStep + word);
                    });
                });
            }
        });
    }

    static void fromPoints(const Box& tiles, Block block, Index channels, Staged cells)
    {
        std::array<Index, power(tileStep, Axes)> offsets{};
        auto next = offsets.begin();
        forEachPlace(Extent{1, Axes == 3 ? tileStep : 1, tileStep, tileStep},
                     [&](const Extent& place) { *next++ = offsetOf(place, cells.steps); });
        const std::array<Index, Axes> steps = denseSteps<side>(block.pointStep);
        forEachTile(tiles, cells, block, [&](float* corner, const float* tile) {
            for (Index channel = 0; channel < channels; channel += vectorWidth)
                transform<FromPoints<outputMatrix>, Axes>(tile + channel, steps.data(), [&](int cell, Vector value) {
                    store(value, corner + offsets[cell] + channel);
                });
        });
    }

    /// The steps along each axis of a tile whose cells follow each other `step` apart.
    template <int Side>
    static std::array<Index, Axes> denseSteps(Index step)
    {
        std::array<Index, Axes> steps{};
        for (int axis = Axes - 1; axis >= 0; --axis, step *= Side)
            steps[axis] = step;
        return steps;
    }

private:
    static constexpr int firstAxis = lastAxis + 1 - Axes;

    template <typename Visit>
    static void forEachTile(const Box& tiles, Staged cells, Block block, Visit visit)
    {
        Extent steps = cells.steps;
        for (int axis = firstAxis; axis <= lastAxis; ++axis)
            steps[axis] *= tileStep;
        float* tile = block.values;
        forEachPlace(tiles.size(), [&](const Extent& place) {
            visit(cells.values + offsetOf(place, steps), tile);
            tile += block.tileSize;
        });
    }
};

template <int Axes, int Kernel>
class Correlation {
public:
    explicit Correlation(const ConvolutionPass& pass)
        : m_pass(pass), m_words(wordsFor(pass.sourceChannels(), pass.factors))
    {
        for (int axis = 0; axis <= lastAxis; ++axis) {
            const WindowAxis& window = pass.is.axes[axis];
            m_before[axis] = pass.isForward() ? window.padding.before : window.size - 1 - window.padding.before;
        }
    }

    void run() const
    {
        const Range all{0, m_pass.targetChannels()};
        const Index slabs = ceilDivide(Tiles::points * m_words * all.count, mostFilters);
        const Index slab = ceilDivide(ceilDivide(all.count, slabs), panelWidth) * panelWidth;
        for (Index first = 0; first < all.count; first += slab)
            correlate(all.part(first, slab));
    }

private:
    using Tiles = Tiling<Axes, Kernel>;

    Index pointStep(Range targets) const { return spaced(m_words * inWholeVectors(targets.count)); }

    Box sourceOf(const Box& tiles) const { return Tiles::template cellsOf<Tiles::side>(tiles, m_before); }

    /// Each point gets its panels.
    void packFilters(Range targets, float* to) const
    {
        constexpr Index together = 2 * vectorWidth;
        const Index vectors = ceilDivide(targets.count, vectorWidth);
        const Index stretches = ceilDivide(m_pass.sourceChannels(), together);
        const Index step = pointStep(targets);
        // Backwards, the filters are turned round.
        const Index tapStep = m_pass.isForward() ? vectorWidth : -vectorWidth;
        const std::array<Index, Axes> steps = Tiles::template denseSteps<Kernel>(tapStep);
        forEachItem(vectors * stretches, 2 * together * Tiles::points * vectorWidth, [&](Index item) {
            const Range sources = Range{0, m_pass.sourceChannels()}.part(item / vectors * together, together);
            const Index target = item % vectors * vectorWidth;
            const Index column = target / panelWidth * panelWidth;
            const Rows rows{to + column * m_words + target - column, widthOfPanel(column, targets.count)};
            const float* filter = m_pass.turnedFilters(0, sources, targets.first + target);
            filter += m_pass.isForward() ? 0 : (Tiles::taps - 1) * vectorWidth;
            for (Index source = 0; source < sources.count; ++source, filter += Tiles::taps * vectorWidth) {
                const auto [packing, word] = packingAndWord(sources.first + source, m_pass.factors);
                transform<ToPoints<Tiles::filterMatrix>, Axes>(
                    filter, steps.data(), [step, packing = packing, row = rows[word]](int point, Vector value) {
                        put(value, packing, row + point * step);
                    });
            }
        });
    }

    void correlate(Range targets) const
    {
        const Index sources = m_pass.sourceChannels();
        const Index step = pointStep(targets);
        const PackedWeights::Key key{m_pass.weight,
                                     PackedWeights::Kernel::Winograd,
                                     {targets.first, targets.count, m_words, m_pass.isForward()}};
        const float* filters =
            m_pass.store.get(key, Tiles::points * step, [&](float* to) { packFilters(targets, to); });

        const Extent tiles = Tiles::tilesOver(m_pass.target());
        const Index work = Tiles::points * step / 16;
        const Index widest = std::max(m_words, targets.count);
        const Index threads = Pieces(product(tiles), work).threads();
        const Boxes boxes(tiles, std::min(Tiles::inBox, ceilDivide(product(tiles), threads)), Tiles::fewestInBox,
                          threads);
        forEachItem(boxes.count(), product(boxes.largest()) * work, [&](Index index) {
            const Box box = boxes[index];
            const Index count = product(box.size());
            // Each point's sums take the place of the factors of the point before, which are still in the first cache.
            const Block both = Block::make<FirstBlock>(Tiles::points + 1, count, widest);
            const Block inputs{both[1], both.pointStep, Block::tileSizeFor(m_words)};
            const Block outputs{both[0], both.pointStep, Block::tileSizeFor(targets.count)};
            const Box from = sourceOf(box);
            const Staged source = Tiles::stagingFor(from, sources);
            readBox(m_pass.from, m_pass.source(), from, {0, sources}, Packing::Fp32, source);
            Tiles::template toPoints<ToPoints<Tiles::inputMatrix>>(
                box, source, sources, inputs,
                [factors = m_pass.factors](Index channel) { return packingAndWord(channel, factors); });
            const SmallProduct multiply{.rows = count,
                                        .columns = targets.count,
                                        .depth = m_words,
                                        .leftRowStep = inputs.tileSize,
                                        .resultRowStep = outputs.tileSize,
                                        .factors = m_pass.factors};
            const Box to = Tiles::template cellsOf<tileStep>(box);
            Lookahead::restart();
            if (const std::optional<Reader> addend = m_pass.to.addend())
                expectBox(*addend, m_pass.target(), to, targets);
            if (index + 1 < boxes.count())
                expectBox(m_pass.from, m_pass.source(), sourceOf(boxes[index + 1]), {0, sources});
            for (Index point = 0; point < Tiles::points; ++point)
                multiply(inputs[point], filters + point * step, outputs[point]);
            const Staged sums = Tiles::stagingFor(to, targets.count);
            Tiles::fromPoints(box, outputs, targets.count, sums);
            writeBox(m_pass.to, m_pass.target(), to, targets, sums);
        });
    }

    const ConvolutionPass& m_pass;
    Index m_words;
    Extent m_before{};
};

template <int Axes, int Kernel>
class SumsAtPoints final : public FilterSums {
public:
    explicit SumsAtPoints(const WeightGradientPass& itsPass) : FilterSums(itsPass, Tiles::points, 16)
    {
        std::ranges::transform(pass.is.axes, m_before.begin(),
                               [](const WindowAxis& axis) { return axis.padding.before; });
    }

    void run() const
    {
        Extent tiles = Tiles::tilesOver(pass.is.output);
        tiles[0] = pass.pairedSamples();
        // All sums are read and written once for each box.
        const Index sums = Tiles::points * pass.is.inputChannels * pass.is.outputChannels;
        addUp(Boxes(tiles, sums > 200'000 ? 64 : Tiles::inBox, Tiles::fewestInBox));
    }

private:
    using Tiles = Tiling<Axes, Kernel>;

    template <typename Line>
    void gather(const Reader& reader, const Extent& image, const Box& tiles, Box cells, Range channels,
                Block block) const
    {
        const Staged staged = Tiles::stagingFor(cells, channels.count);
        const auto add = [&](Packing packing) {
            readBox(reader, image, cells, channels, Packing::Fp32, staged);
            Tiles::template toPoints<Line>(tiles, staged, channels.count, block,
                                           [=](Index channel) { return std::pair(packing, channel); });
        };
        add(pass.factors == Factors::Fp32 ? Packing::Fp32 : Packing::FirstOfPair);
        cells[0].first += pass.pairedSamples();
        if (pass.factors == Factors::Bf16Pairs)
            add(Packing::SecondOfPair);
    }

    Box inputsOf(const Box& box) const override { return Tiles::template cellsOf<Tiles::side>(box, m_before); }
    Box outputsOf(const Box& box) const override { return Tiles::template cellsOf<tileStep>(box); }

    void addBox(const Box& box, const Slab& slab, bool isFirst) const override
    {
        const Index count = product(box.size());
        const Block inputs = Block::make<FirstBlock>(Tiles::points, count, slab.inputs.count);
        const Block gradients = Block::make<SecondBlock>(Tiles::points, count, slab.outputs.count);
        gather<ToPoints<Tiles::inputMatrix>>(pass.x, pass.is.input, box, inputsOf(box), slab.inputs, inputs);
        gather<ToPoints<Tiles::outputMatrix>>(pass.dy, pass.is.output, box, outputsOf(box), slab.outputs, gradients);
        const SmallProduct multiply{.rows = slab.inputs.count,
                                    .columns = slab.outputs.count,
                                    .depth = count,
                                    .leftRowStep = 1,
                                    .leftDepthStep = inputs.tileSize,
                                    .rightRowStep = gradients.tileSize,
                                    .resultRowStep = slab.sums.step,
                                    .factors = pass.factors,
                                    .accumulate = !isFirst};
        for (Index point = 0; point < Tiles::points; ++point)
            multiply(inputs[point], gradients[point], slab.sums.values + point * slab.termStep);
    }

    void toTaps(const float* sums, Index step, float* taps) const override
    {
        transform<FromPoints<Tiles::filterMatrix>, Axes>(
            sums, Tiles::template denseSteps<Tiles::side>(step).data(),
            [=](int tap, Vector value) { store(value, taps + tap * vectorWidth); });
    }

    Extent m_before{};
};

template <template <int, int> typename Work, typename Pass>
void runForKernel(const Pass& pass)
{
    if (pass.is.kernel[1] > 1)
        Work<3, 3>(pass).run();
    else if (pass.is.kernel[lastAxis] == 5)
        Work<2, 5>(pass).run();
    else
        Work<2, 3>(pass).run();
}

} // namespace

bool suits(const Convolution& shape, Factors ofDirectSum)
{
    const int kernel = shape.window.front().size;
    const Index axes = std::ssize(shape.window);
    const auto fits = [=](const WindowAxis& axis) {
        return axis.size == kernel && axis.stride == 1 && axis.dilation == 1;
    };
    const bool hasTransforms = (axes == 2 && (kernel == 3 || kernel == 5)) || (axes == 3 && kernel == 3);
    if (shape.groups > 1 || !hasTransforms || !std::ranges::all_of(shape.window, fits))
        return false;

    // These are rough costs, in multiplications. Tiles that hang over the edge, and the transforms, eat into the gain.
    const auto inputs = static_cast<double>(inWholeVectors(shape.inputChannels));
    const auto outputs = static_cast<double>(inWholeVectors(shape.outputChannels));
    const double pairs = shape.inputChannels * outputs;
    double direct = shape.samples * pairs * (ofDirectSum == Factors::Fp32 ? 1 : hasMatrixUnits() ? 0.2 : 0.6);
    double tiles = shape.samples;
    double points = 1;
    for (const WindowAxis& axis : shape.window) {
        direct *= axis.output() * axis.size;
        tiles *= ceilDivide(axis.output(), tileStep);
        points *= tileStep + axis.size - 1;
    }
    const double transforms = 4.0 * axes * (inputs + outputs);
    return points * (tiles * (pairs + transforms) + 24 * pairs) < direct;
}

bool mayRound(const Convolution& shape)
{
    return shape.window.size() == 2 && shape.window.front().size == 3 && shape.inputChannels % 32 == 0 &&
           shape.outputChannels % 32 == 0 && std::min(shape.inputChannels, shape.outputChannels) >= 64;
}

void convolve(const ConvolutionPass& pass)
{
    runForKernel<Correlation>(pass);
}

void addWeightGradient(const WeightGradientPass& pass)
{
    runForKernel<SumsAtPoints>(pass);
}

} // namespace strata::cpu::winograd
