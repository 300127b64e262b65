#include "cpu/CpuBackend.h"
#include "cpu/products/Depthwise.h"
#include "cpu/products/Gemm.h"

// The wide values between the three convolutions are made a box at a time, and never leave the cache.
namespace strata::cpu {
namespace {

// Names for scratch memory.
struct Narrow;
struct Wide;
struct Padded;
struct Filtered;

template <typename Use>
Rows rowsFor(Index count, Index channels)
{
    const Index step = cellStepFor(inWholeVectors(channels));
    return {scratch<Use, float>(count * step).data(), step};
}

} // namespace

void CpuBackend::invertedResidual(const Convolution& middle, View x, const FusedStage& expand, const FusedStage& filter,
                                  const FusedStage& project)
{
    const Geometry is(middle);
    const Index wide = middle.groups;
    const Index inputs = expand.weight.size / wide;
    const Index outputs = project.weight.size / wide;
    const float* expansion = RightFactor{{expand.weight, inputs}, true, inputs, wide}.packed(m_packed, 0);
    const Rows filters = depthwise::packedFilters(is, at(filter.weight), m_packed, 1);
    const float* projection = RightFactor{{project.weight, wide}, true, wide, outputs}.packed(m_packed, 2);
    const Writer expanded(expand.result, wide, 0), filtered(filter.result, wide, 1), y(project.result, outputs, 2);

    const auto multiply = [](Index rows, Rows left, Index depth, const float* right, Index columns, Rows result) {
        const SmallProduct sum{
            .rows = rows, .columns = columns, .depth = depth, .leftRowStep = left.step, .resultRowStep = result.step};
        sum(left.values, right, result.values);
    };
    const Sweep sweep(is, Direction::Forward);
    const Index cellsOfPosition = ceilDivide(product(is.input), product(is.output));
    const Index work = wide * (cellsOfPosition * inputs + outputs + 4 * is.taps) / multiplicationsPerValue;
    // Neighbouring boxes both expand the cells that they share, so a box has several lines.
    const Index wanted =
        std::max((1 << 15) / wide / cellsOfPosition, std::clamp<Index>(4 * is.output[lastAxis], 72, 480));
    const Boxes boxes = sweep.boxes(wanted, work);
    forEachItem(boxes.count(), product(boxes.largest()) * work, [&](Index index) {
        const Box positions = boxes[index];
        const Box cells = sweep.sourceOf(positions);
        const Box inside = clipped(is.input, cells);
        const Index read = product(inside.size()), written = product(positions.size());

        const Rows narrow = rowsFor<Narrow>(read, inputs), sums = rowsFor<Wide>(read, wide);
        readBox({x, inputs}, is.input, inside, {0, inputs}, Packing::Fp32,
                {narrow.values, stepsOf(inside.size(), narrow.step)});
        multiply(read, narrow, inputs, expansion, wide, sums);
        const Staged source{rowsFor<Padded>(product(cells.size()), wide).values, stepsOf(cells.size(), sums.step)};
        finishIntoBox(expanded, sums, is.input, cells, {0, wide}, source);

        const Rows between = rowsFor<Filtered>(written, wide);
        depthwise::sumWindows(sweep, 0, positions, source, filters, wide, between,
                              filtered.asClamp().value_or(Clamp()));
        if (!filtered.asClamp())
            filtered.finish(between, written, {0, wide}, between);

        const Rows result = rowsFor<Narrow>(written, outputs);
        multiply(written, between, wide, projection, outputs, result);
        writeBox(y, is.output, positions, {0, outputs}, {result.values, stepsOf(positions.size(), result.step)});
    });
}

} // namespace strata::cpu
