#include "cpu/products/FilterSums.h"
#include "cpu/products/Gemm.h"
#include "cpu/products/Sweep.h"

// A convolution is a product whose left side has a row for each window. Lists of offsets stand in for that matrix.
namespace strata::cpu::direct {
namespace {

// Names for scratch memory.
struct TapOffsets;
struct BoxSums;
struct Inputs;
struct Gradients;

/// Lists where each channel of each tap lies from its window's first cell, until the calling thread's next call.
const int* listTaps(const Sweep& sweep, const Extent& steps, Index words)
{
    int* offsets = scratch<TapOffsets, int>(std::ssize(sweep.taps()) * words).data();
    int* next = offsets;
    for (const Sweep::Tap& tap : sweep.taps()) {
        vectorised(0, words, [=, start = static_cast<int>(offsetOf(tap.place, steps))](Index word) {
            next[word] = start + static_cast<int>(word);
        });
        next += words;
    }
    return offsets;
}

/// Each group has its panels, and a panel is [tap, source channel, target channel] with the taps in the sweep's order.
void packFilters(const ConvolutionPass& pass, const Sweep& sweep, float* to)
{
    constexpr Index together = 32;
    const Index taps = pass.is.taps;
    const Index words = wordsFor(pass.sourceChannels(), pass.factors);
    const Index vectors = ceilDivide(pass.targetChannels(), vectorWidth);
    const Index stretches = ceilDivide(pass.sourceChannels(), together);
    const bool inPairs = pass.factors == Factors::Bf16Pairs;
    forEachItem(pass.is.groups * vectors * stretches, 4 * together * taps * vectorWidth, [&](Index item) {
        const Index group = item / stretches / vectors;
        const Index target = item % vectors * vectorWidth;
        const Range sources = Range{0, pass.sourceChannels()}.part(item / vectors % stretches * together, together);
        const float* turned = pass.turnedFilters(group, sources, target);
        const Index column = target / panelWidth * panelWidth;
        Rows rows{to + (group * vectors * vectorWidth + column) * taps * words + target - column,
                  widthOfPanel(column, pass.targetChannels())};
        rows = rows.from(wordsFor(sources.first, pass.factors));
        for (const Sweep::Tap& tap : sweep.taps()) {
            const auto filterOf = [&](Index source) {
                return source < sources.count ? load(turned + (source * taps + tap.index) * vectorWidth) : Vector{};
            };
            for (Index word = 0; word < wordsFor(sources.count, pass.factors); ++word)
                store(inPairs ? withSecond(firstOfPairs(filterOf(2 * word)), filterOf(2 * word + 1)) : filterOf(word),
                      rows[word]);
            rows = rows.from(words);
        }
    });
}

class DirectSums final : public FilterSums {
public:
    explicit DirectSums(const WeightGradientPass& itsPass, const Sweep& sweep)
        : FilterSums(itsPass, itsPass.is.taps), m_sweep(sweep)
    {
    }

private:
    Box inputsOf(const Box& box) const override { return m_sweep.sourceOf(box); }
    Box outputsOf(const Box& box) const override { return box; }

    void addBox(const Box& box, const Slab& slab, bool isFirst) const override
    {
        const Box cells = inputsOf(box);
        const Index inputStep = cellStepFor(slab.inputs.count);
        const Staged x{scratch<Inputs, float>(product(cells.size()) * inputStep).data(),
                       stepsOf(cells.size(), inputStep)};
        const Index positions = product(box.size());
        const Index outputStep = cellStepFor(slab.sums.step);
        const Staged dy{scratch<Gradients, float>(positions * outputStep).data(), stepsOf(box.size(), outputStep)};
        readBoxAsDepth(pass.x, pass.is.input, cells, slab.inputs, pass.factors, pass.pairedSamples(), x);
        readBoxAsDepth(pass.dy, pass.is.output, box, slab.outputs, pass.factors, pass.pairedSamples(), dy);
        const SmallProduct sum{.rows = pass.is.taps * slab.inputs.count,
                               .columns = slab.outputs.count,
                               .depth = positions,
                               .leftRowOffsets = listTaps(m_sweep, x.steps, slab.inputs.count),
                               .leftDepthOffsets = m_sweep.listWindows(box, x.steps),
                               .rightRowStep = outputStep,
                               .resultRowStep = slab.sums.step,
                               .factors = pass.factors,
                               .accumulate = !isFirst};
        sum(x.values, dy.values, slab.sums.values);
    }

    const Sweep& m_sweep;
};

} // namespace

void convolve(const ConvolutionPass& pass)
{
    const Geometry& is = pass.is;
    const Sweep sweep(is, pass.direction);
    const Index words = wordsFor(pass.sourceChannels(), pass.factors);
    const Index targets = pass.targetChannels();
    const Index groupSize = is.taps * words * inWholeVectors(targets);
    // Backwards, the order of the taps depends on more of the shape than a key holds.
    const PackedWeights::Key key{
        pass.isForward() ? pass.weight : nullptr, PackedWeights::Kernel::Direct, {is.taps, words, targets, is.groups}};
    const float* filters = pass.store.get(key, is.groups * groupSize, [&](float* to) { packFilters(pass, sweep, to); });

    const Index work = is.groups * (groupSize / multiplicationsPerValue + targets);
    const Index sumStep = cellStepFor(inWholeVectors(targets));
    const auto convolveBox = [&](const Box& positions, Staged source) {
        const Index rows = product(positions.size());
        const Staged sums{scratch<BoxSums, float>(rows * sumStep).data(), stepsOf(positions.size(), sumStep)};
        const int* tapOffsets = listTaps(sweep, source.steps, words);
        SmallProduct sum{.rows = rows,
                         .leftRowOffsets = sweep.listWindows(positions, source.steps),
                         .resultRowStep = sumStep,
                         .factors = pass.factors};
        for (Index turn = 0; turn < sweep.phases() * is.groups; ++turn) {
            const Index phase = turn / is.groups, group = turn % is.groups;
            const auto taps = std::ranges::equal_range(sweep.taps(), phase, {}, &Sweep::Tap::phase);
            const Index firstStep = (taps.begin() - sweep.taps().begin()) * words;
            sum.depth = std::ssize(taps) * words;
            sum.leftDepthOffsets = tapOffsets + firstStep;
            for (Index column = 0; column < targets; column += panelWidth) {
                sum.columns = widthOfPanel(column, targets);
                sum(source.values + group * words,
                    filters + group * groupSize + column * is.taps * words + firstStep * sum.columns,
                    sums.values + column);
            }
            writeBox(pass.to, pass.target(), sweep.targetOf(positions, phase), {group * targets, targets}, sums);
        }
    };
    const Boxes boxes = sweep.boxes(std::clamp<Index>((1 << 13) / sumStep, 120, 480), work);
    forEachStagedBox(pass, sweep, boxes, work, cellStepFor(is.groups * words), convolveBox);
}

void addWeightGradient(const WeightGradientPass& pass)
{
    const Sweep sweep(pass.is, Direction::Forward);
    Extent positions = sweep.positions();
    positions[0] = pass.pairedSamples();
    Extent fewest = pass.is.kernel;
    for (int axis = 0; axis <= lastAxis; ++axis)
        fewest[axis] = std::max<Index>((fewest[axis] - 1) * pass.is.axes[axis].dilation / pass.is.axes[axis].stride, 1);
    const Index wanted = std::clamp<Index>((1 << 13) / inWholeVectors(pass.is.outputChannels), 192, 384);
    DirectSums(pass, sweep).addUp(Boxes(positions, wanted, fewest));
}

} // namespace strata::cpu::direct
