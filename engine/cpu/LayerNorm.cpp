#include "cpu/CpuBackend.h"
#include "cpu/Parallel.h"
#include "cpu/Values.h"

#include <cmath>

// A row is read from memory once, and its other passes find it in the first cache.
namespace strata::cpu {
namespace {

struct LayerNormSums;

/// Lanes past the end of the row are 0.
template <typename Lanes>
[[gnu::always_inline]] inline Vector centred(Values row, Index channel, Lanes lanes, float mean)
{
    const Vector means = broadcast(mean);
    return row.load(channel, lanes) - load(reinterpret_cast<const float*>(&means), lanes);
}

} // namespace

void CpuBackend::layerNorm(float epsilon, View scale, View shift, View x, View y, View moments)
{
    const Index width = scale.size;
    const float share = 1 / static_cast<float>(width);
    forEachItem(x.size / width, 2 * width, [=, factors = at(scale), offsets = at(shift)](Index row) {
        const Values in = Values(x).from(row * width), out = Values(y).from(row * width);
        Vector sum{}, squares{};
        forEachVector(width, [&](Index c, auto lanes) { sum += in.load(c, lanes); });
        const float mean = at(moments)[2 * row] = share * sumOfLanes(sum);
        forEachVector(width, [&](Index c, auto lanes) {
            const Vector offset = centred(in, c, lanes, mean);
            squares += offset * offset;
        });
        const float inverseDeviation = at(moments)[2 * row + 1] = 1 / std::sqrt(share * sumOfLanes(squares) + epsilon);
        forEachVector(width, [=](Index c, auto lanes) {
            const Vector standardised = (in.load(c, lanes) - mean) * inverseDeviation;
            out.store(standardised * load(factors + c, lanes) + load(offsets + c, lanes), c, lanes);
        });
    });
}

void CpuBackend::layerNormGradient(View scale, View moments, View x, View dy, View addend, View dx, View dScale,
                                   View dShift)
{
    const Index width = scale.size;
    const Index step = aligned(width);
    const float share = 1 / static_cast<float>(width);
    const auto passBack = [=, factors = at(scale)](Index row, float* ofScale, float* ofShift) {
        const Values in = Values(x).from(row * width), from = Values(dy).from(row * width);
        const float mean = at(moments)[2 * row], inverseDeviation = at(moments)[2 * row + 1];
        Vector sum{}, products{};
        forEachVector(width, [&](Index c, auto lanes) {
            const Vector arriving = from.load(c, lanes);
            const Vector product = arriving * (in.load(c, lanes) - mean) * inverseDeviation;
            store(load(ofScale + c) + product, ofScale + c);
            store(load(ofShift + c) + arriving, ofShift + c);
            sum += arriving * load(factors + c, lanes);
            products += product * load(factors + c, lanes);
        });
        const float viaMean = share * sumOfLanes(sum);
        const float viaVariance = share * sumOfLanes(products) * inverseDeviation;
        forEachVector(width, [=, added = Values(addend), to = Values(dx)](Index c, auto lanes) {
            const Vector gradient = inverseDeviation * (from.load(c, lanes) * load(factors + c, lanes) - viaMean -
                                                        (in.load(c, lanes) - mean) * viaVariance);
            to.store(added ? gradient + added.load(row * width + c, lanes) : gradient, row * width + c, lanes);
        });
    };
    const Pieces pieces(x.size / width, 3 * width);
    const std::span<float> sums = scratch<LayerNormSums, float>(pieces.count() * 2 * step);
    pieces.forEach([&](Index piece, Index begin, Index end) {
        float* own = &sums[piece * 2 * step];
        std::fill_n(own, 2 * step, 0.0F);
        for (Index row = begin; row < end; ++row)
            passBack(row, own, own + step);
    });
    for (Index start = 0; dScale && start < std::ssize(sums); start += 2 * step) {
        vectorised(0, width, [own = &sums[start], step, ofScale = at(dScale), ofShift = at(dShift)](Index c) {
            ofScale[c] += own[c];
            ofShift[c] += own[step + c];
        });
    }
}

} // namespace strata::cpu
