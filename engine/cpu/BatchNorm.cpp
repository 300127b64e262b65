#include "cpu/CpuBackend.h"
#include "cpu/Lanes.h"
#include "cpu/NormTable.h"
#include "cpu/Pooling.h"

#include <cmath>

namespace strata::cpu {
namespace {

/// The same table with a column for each lane. It has two more rows, for the gradient.
template <typename MoreOf>
NormTable byLane(const Lanes& lanes, NormTable norm, MoreOf moreOf)
{
    NormTable wide = norm;
    wide.channels = lanes.width();
    wide.values = lanes.tabulate<NormalisationRows + 2>([&](Index c) {
        const auto [first, second] = moreOf(c);
        return std::array{norm.row(Mean)[c], 0.0F, norm.row(Factor)[c], norm.row(Shift)[c], first, second};
    });
    return wide;
}

NormTable byLane(const Lanes& lanes, NormTable norm)
{
    return byLane(lanes, norm, [](Index) { return std::pair(0.0F, 0.0F); });
}

/// The gradient of a norm's output. It is stored, or else made a line at a time from that of a pool after the norm.
struct Arriving {
    Values stored;
    const Unpooling* unpooling = nullptr;

    Lanes lanesFor(View x, Index channels) const { return {x.size, channels, unpooling ? unpooling->lineSize() : 0}; }
    Values from(Index first) const
    {
        return unpooling ? unpooling->line(first / unpooling->lineSize()) : stored.from(first);
    }
};

void sumGradient(NormTable norm, View x, Arriving arriving, View sums)
{
    const Lanes lanes = arriving.lanesFor(x, norm.channels);
    const auto workFor = [&, wide = byLane(lanes, norm)](Index first, Index) {
        return [first, wide, in = Values(x), dy = arriving.from(first)](Index i, Index lane, auto count) {
            const NormVector own = wide.of(lane, count);
            const Vector value = in.load(i, count);
            const Vector gradient = own.passed(value, dy.load(i - first, count));
            return Lanes::Terms{gradient, gradient * (value - own.mean)};
        };
    };
    lanes.sumRuns(workFor, [&](Index channel, double ofShift, double ofCentred) {
        at(sums)[channel] = static_cast<float>(ofShift);
        at(sums)[norm.channels + channel] = static_cast<float>(ofCentred * norm.row(InverseDeviation)[channel]);
    });
}

void passBack(NormTable norm, View sums, View x, Arriving arriving, Values addend, Values dx)
{
    const Lanes lanes = arriving.lanesFor(x, norm.channels);
    const float perRow = static_cast<float>(norm.channels) / static_cast<float>(x.size);
    const NormTable wide = byLane(lanes, norm, [&](Index c) {
        return sums ? std::pair(at(sums)[c] * perRow,
                                at(sums)[norm.channels + c] * perRow * norm.row(InverseDeviation)[c])
                    : std::pair(0.0F, 0.0F);
    });
    const float* viaMean = wide.row(NormalisationRows);
    const float* viaVariance = viaMean + lanes.width();
    lanes.forEachRun([&](Index first, Index) {
        return [=, in = Values(x), dy = arriving.from(first)](Index i, Index lane, auto count) {
            const NormVector own = wide.of(lane, count);
            const Vector value = in.load(i, count);
            const Vector gradient =
                own.factor * (own.passed(value, dy.load(i - first, count)) - load(viaMean + lane, count) -
                              (value - own.mean) * load(viaVariance + lane, count));
            dx.store(addend ? gradient + addend.load(i, count) : gradient, i, count);
        };
    });
}

} // namespace

void CpuBackend::channelMoments(View x, View mean, View variance)
{
    // Measured from the first row, the squares lose no digits to a large mean.
    const Lanes lanes(x.size, mean.size);
    const Values in = x;
    const float* origin = lanes.tabulate<1>([=](Index channel) { return std::array{in.load(channel, Index{1})[0]}; });
    const Index rows = x.size / mean.size;
    lanes.sum(
        [=](Index i, Index lane, auto count) {
            const Vector offset = in.load(i, count) - load(origin + lane, count);
            return Lanes::Terms{offset, offset * offset};
        },
        [=](Index channel, double sum, double squares) {
            const double offset = sum / rows;
            at(mean)[channel] = static_cast<float>(origin[channel] + offset);
            at(variance)[channel] = static_cast<float>(std::max(squares / rows - offset * offset, 0.0));
        });
}

void CpuBackend::tabulateNormalisation(float epsilon, View mean, View variance, View scale, View shift, View table)
{
    const NormTable norm(table);
    const float *means = at(mean), *variances = at(variance), *scales = at(scale), *shifts = at(shift);
    vectorised(0, norm.channels, [=](Index c) {
        norm.row(Mean)[c] = means[c];
        norm.row(InverseDeviation)[c] = 1 / std::sqrt(variances[c] + epsilon);
    });
    forEachVector(norm.channels, [=](Index c, auto lanes) {
        const Vector inverseDeviation = load(norm.row(InverseDeviation) + c, lanes);
        store(scales ? inverseDeviation * load(scales + c, lanes) : inverseDeviation, norm.row(Factor) + c, lanes);
        store(shifts ? load(shifts + c, lanes) : Vector{}, norm.row(Shift) + c, lanes);
    });
}

void CpuBackend::normalise(Rectify rectify, View table, View x, View y)
{
    fusedNormalise(rectify, table, x, {}, y);
}

void CpuBackend::fusedNormalise(Rectify rectify, View table, View x, View addend, View y)
{
    const NormTable norm(table, rectify);
    const Lanes lanes(x.size, norm.channels);
    lanes.forEach([wide = byLane(lanes, norm), in = Values(x), added = Values(addend),
                   out = Values(y)](Index i, Index lane, auto count) {
        NormVector own = wide.of(lane, count);
        if (added)
            own.shift += added.load(i, count);
        out.store(own(in.load(i, count)), i, count);
    });
}

void CpuBackend::normalisationSums(Rectify rectify, View table, View x, View dy, View sums)
{
    sumGradient(NormTable(table, rectify), x, {dy}, sums);
}

void CpuBackend::pooledNormalisationSums(const Pooling& shape, const FusedInput& x, View winners, View dy, View sums)
{
    const Unpooling unpooling(shape, winners, dy);
    sumGradient(NormTable(x.table, x.rectify), x.values, {.unpooling = &unpooling}, sums);
}

void CpuBackend::normalisationGradient(Rectify rectify, View table, View sums, View x, View dy, View dx)
{
    fusedNormalisationGradient(rectify, table, sums, x, dy, {}, dx);
}

void CpuBackend::fusedNormalisationGradient(Rectify rectify, View table, View sums, View x, View dy, View addend,
                                            View dx)
{
    passBack(NormTable(table, rectify), sums, x, {dy}, addend, dx);
}

void CpuBackend::pooledNormalisationGradient(const Pooling& shape, const FusedInput& x, View winners, View sums,
                                             View dy, View dx)
{
    const Unpooling unpooling(shape, winners, dy);
    passBack(NormTable(x.table, x.rectify), sums, x.values, {.unpooling = &unpooling}, {}, dx);
}

} // namespace strata::cpu
