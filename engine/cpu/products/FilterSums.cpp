#include "cpu/products/FilterSums.h"

#include "cpu/products/Gemm.h"

namespace strata::cpu {
namespace {

// Names for scratch memory.
struct SlabSums;
struct SlabTaps;
struct PartialFilters;

/// The most sums that a thread keeps. Smaller slabs would stay nearer, but each slab reads the boxes anew.
constexpr Index mostSums = 1'200'000;

/// Gives the input and the output channels of a slab.
std::pair<Index, Index> slabSize(Index terms, Index inputs, Index outputs)
{
    while (terms * inputs * outputs > mostSums && std::max(inputs, outputs) > 16) {
        Index& longer = inputs > outputs ? inputs : outputs;
        longer = ceilDivide<Index>(longer, 32) * 16;
    }
    return {inputs, outputs};
}

} // namespace

void FilterSums::toTaps(const float* sums, Index step, float* taps) const
{
    for (Index tap = 0; tap < m_terms; ++tap)
        store(load(sums + tap * step), taps + tap * vectorWidth);
}

void FilterSums::addToFilters(const Slab& slab, Rows filters) const
{
    constexpr Index together = 32;
    const Index taps = pass.is.taps;
    const Rows turned{scratch<SlabTaps, float>(together * taps * vectorWidth).data(), vectorWidth};
    for (Index first = 0; first < slab.inputs.count; first += together) {
        const Index inputs = std::min(together, slab.inputs.count - first);
        for (Index output = 0; output < slab.outputs.count; output += vectorWidth) {
            for (Index input = 0; input < inputs; ++input)
                toTaps(slab.sums[first + input] + output, slab.termStep, turned[input * taps]);
            addTransposed(turned, inputs * taps, std::min(vectorWidth, slab.outputs.count - output),
                          filters.from(output, first * taps));
        }
    }
}

void FilterSums::sumPart(const Boxes& boxes, Range part, Slab slab, float* dWeight, float* dBias) const
{
    const Geometry& is = pass.is;
    const Index step = inWholeVectors(slab.outputs.count);
    slab.termStep = slab.inputs.count * step + m_gap;
    slab.sums = {scratch<SlabSums, float>(m_terms * slab.termStep).data(), step};
    const Index firstInput = slab.inputs.first % is.inputChannels;
    const auto withPartner = [&](Box cells, auto use) {
        use(cells);
        cells[0].first += pass.pairedSamples(); // In fp32 that is past the last sample.
        use(cells);
    };
    for (Index index = part.first; index < part.first + part.count; ++index) {
        Lookahead::restart();
        if (index + 1 < boxes.count()) {
            withPartner(inputsOf(boxes[index + 1]),
                        [&](const Box& cells) { expectBox(pass.x, is.input, cells, slab.inputs); });
            withPartner(outputsOf(boxes[index + 1]),
                        [&](const Box& cells) { expectBox(pass.dy, is.output, cells, slab.outputs); });
        }
        addBox(boxes[index], slab, index == part.first);
        if (pass.dBias && firstInput == 0)
            withPartner(outputsOf(boxes[index]), [&](const Box& cells) {
                addSumsOfBox(pass.dy, is.output, cells, slab.outputs, dBias + slab.outputs.first);
            });
    }
    addToFilters(slab, Rows{dWeight, is.inputChannels * is.taps}.from(slab.outputs.first, firstInput * is.taps));
}

void FilterSums::addUp(const Boxes& boxes) const
{
    const Geometry& is = pass.is;
    const auto [inputs, outputs] = slabSize(m_terms, is.inputChannels, is.outputChannels);
    const Index outputSlabs = ceilDivide(is.outputChannels, outputs);
    const Index inputSlabs = ceilDivide(is.inputChannels, inputs);
    const Index slabs = is.groups * inputSlabs * outputSlabs;
    const Index workOfBox = product(boxes.largest()) * (m_terms * inputs * outputs / multiplicationsPerValue + outputs);
    const Index threads = Pieces(slabs * boxes.count(), workOfBox).threads();
    // More parts even out the threads, but each ends in a pass over its sums.
    const Index parts =
        std::min(ceilDivide(threads, slabs) * std::clamp<Index>(boxes.count() / threads / 32, 1, 4), boxes.count());

    const Index filterSize = is.inputChannels * is.taps;
    const Index allOutputs = is.groups * is.outputChannels;
    const Index partSize = allOutputs * (filterSize + 1);
    float* partials = scratch<PartialFilters, float>((parts - 1) * partSize).data();
    forEachValue((parts - 1) * partSize, [=](Index i) { partials[i] = 0; });

    forEachItem(parts * slabs, workOfBox * (boxes.count() / parts),
                [&, inputs = inputs, outputs = outputs](Index item) {
                    const Index part = item / slabs;
                    const Index group = item % slabs / outputSlabs / inputSlabs;
                    const Slab slab{.inputs = Range{group * is.inputChannels, is.inputChannels}.part(
                                        item / outputSlabs % inputSlabs * inputs, inputs),
                                    .outputs = Range{group * is.outputChannels, is.outputChannels}.part(
                                        item % outputSlabs * outputs, outputs)};
                    const Index first = boxes.count() * part / parts;
                    float* dWeight = part == 0 ? pass.dWeight : partials + (part - 1) * partSize;
                    sumPart(boxes, {first, boxes.count() * (part + 1) / parts - first}, slab, dWeight,
                            part == 0 ? pass.dBias : dWeight + allOutputs * filterSize);
                });

    const auto addParts = [&](Index start, Index count, float* total) {
        inPieces(count, parts, [&](Index begin, Index end) {
            for (Index part = 0; part < parts - 1; ++part)
                vectorised(begin, end,
                           [total, own = partials + part * partSize + start](Index i) { total[i] += own[i]; });
        });
    };
    addParts(0, allOutputs * filterSize, pass.dWeight);
    if (pass.dBias)
        addParts(allOutputs * filterSize, allOutputs, pass.dBias);
}

} // namespace strata::cpu
