#include "cpu/Arrays.h"
#include "cpu/CpuBackend.h"
#include "cpu/Normaliser.h"

#include <cmath>

namespace strata::cpu {
namespace {

/// The table of Backend::tabulateNormalisation().
class Table {
public:
    explicit Table(View view) : m_values(at(view)), m_channels(view.size / NormalisationRows) {}

    Index channels() const { return m_channels; }
    float& operator()(NormalisationRow row, Index channel) const { return m_values[row * m_channels + channel]; }

private:
    float* m_values;
    Index m_channels;
};

/// One sample as a matrix with a column for each position, so that a group is a band of rows.
class GroupedSample {
public:
    GroupedSample(const Grouping& grouping, Index sample)
        : m_grid(grouping.grid), m_groupSize(m_grid.channels / grouping.groups), m_sample(sample)
    {
    }

    auto band(View activations, int group) const
    {
        return Eigen::Map<Eigen::ArrayXXf, 0, Eigen::OuterStride<>>(
            at(activations) + m_sample * m_grid.sampleSize() + group * m_groupSize, m_groupSize, m_grid.positions,
            Eigen::OuterStride<>(m_grid.channels));
    }
    Floats part(float* perChannel, int group) const { return {perChannel + group * m_groupSize, m_groupSize}; }

private:
    Grid m_grid;
    Index m_groupSize;
    Index m_sample;
};

/// Column by column, so that a large volume is not one long sum in float.
template <typename Band>
float meanOf(const Band& band)
{
    return static_cast<float>(band.colwise().sum().template cast<double>().sum() / band.size());
}

} // namespace

void CpuBackend::channelMoments(View x, View mean, View variance)
{
    // Measured from the first row, the squares lose no digits to a large mean.
    const Lanes lanes(x.size, mean.size);
    const float* in = at(x);
    const float* origin = lanes.tabulate<1>([=](Index channel) { return std::array{in[channel]}; }).front();
    const Index rows = x.size / mean.size;
    lanes.sum(
        [=](Index i, Index lane) {
            const float offset = in[i] - origin[lane];
            return Lanes::Terms{offset, offset * offset};
        },
        [=](Index channel, double sum, double squares) {
            const double offset = sum / rows;
            at(mean)[channel] = static_cast<float>(in[channel] + offset);
            at(variance)[channel] = static_cast<float>(std::max(squares / rows - offset * offset, 0.0));
        });
}

void CpuBackend::tabulateNormalisation(float epsilon, View mean, View variance, View scale, View shift, View table)
{
    const Table cell(table);
    for (Index channel = 0; channel < cell.channels(); ++channel) {
        cell(Mean, channel) = at(mean)[channel];
        cell(InverseDeviation, channel) = 1 / std::sqrt(at(variance)[channel] + epsilon);
        cell(Factor, channel) = cell(InverseDeviation, channel) * (scale ? at(scale)[channel] : 1);
        cell(Shift, channel) = shift ? at(shift)[channel] : 0;
    }
}

void CpuBackend::normalise(Rectify rectify, View table, View x, View y)
{
    const Table cell(table);
    const Lanes lanes(x.size, cell.channels());
    const auto rows =
        lanes.tabulate<3>([&](Index c) { return std::array{cell(Mean, c), cell(Factor, c), cell(Shift, c)}; });
    lanes.forEach([mean = rows[0], factor = rows[1], shift = rows[2], floor = floorOf(rectify), in = at(x),
                   out = at(y)](Index i, Index lane) {
        out[i] = normalised(in[i], mean[lane], factor[lane], shift[lane], floor);
    });
}

void CpuBackend::normalisationSums(Rectify rectify, View table, View x, View dy, View sums)
{
    const Table cell(table);
    const Lanes lanes(x.size, cell.channels());
    const auto rows =
        lanes.tabulate<3>([&](Index c) { return std::array{cell(Mean, c), cell(Factor, c), cell(Shift, c)}; });
    lanes.sum(
        [mean = rows[0], factor = rows[1], shift = rows[2], floor = floorOf(rectify), in = at(x),
         from = at(dy)](Index i, Index lane) {
            const float centred = in[i] - mean[lane];
            const float arriving = from[i];
            const float gradient = centred * factor[lane] + shift[lane] <= floor ? 0 : arriving;
            return Lanes::Terms{gradient, gradient * centred};
        },
        [&](Index channel, double ofShift, double ofCentred) {
            at(sums)[channel] = static_cast<float>(ofShift);
            at(sums)[cell.channels() + channel] = static_cast<float>(ofCentred * cell(InverseDeviation, channel));
        });
}

void CpuBackend::normalisationGradient(Rectify rectify, View table, View sums, View x, View dy, View dx)
{
    fusedNormalisationGradient(rectify, table, sums, x, dy, {}, dx);
}

void CpuBackend::fusedNormalisationGradient(Rectify rectify, View table, View sums, View x, View dy, View addend,
                                            View dx)
{
    const Table cell(table);
    const Lanes lanes(x.size, cell.channels());
    const float perRow = static_cast<float>(cell.channels()) / static_cast<float>(x.size);
    const auto rows = lanes.tabulate<5>([&](Index c) {
        const float viaMean = sums ? at(sums)[c] * perRow : 0;
        const float viaVariance = sums ? at(sums)[cell.channels() + c] * perRow * cell(InverseDeviation, c) : 0;
        return std::array{cell(Mean, c), cell(Factor, c), cell(Shift, c), viaMean, viaVariance};
    });
    const auto gradientAt = [mean = rows[0], factor = rows[1], shift = rows[2], viaMean = rows[3],
                             viaVariance = rows[4], floor = floorOf(rectify), in = at(x),
                             from = at(dy)](Index i, Index lane) {
        const float centred = in[i] - mean[lane];
        const float arriving = from[i];
        const float gradient = centred * factor[lane] + shift[lane] <= floor ? 0 : arriving;
        return factor[lane] * (gradient - viaMean[lane] - centred * viaVariance[lane]);
    };
    float* to = at(dx);
    if (const float* earlier = at(addend))
        lanes.forEach([=](Index i, Index lane) { to[i] = gradientAt(i, lane) + earlier[i]; });
    else
        lanes.forEach([=](Index i, Index lane) { to[i] = gradientAt(i, lane); });
}

void CpuBackend::groupNorm(Grouping grouping, View scale, View shift, View x, View y, View moments)
{
    forEachItem(x.size / grouping.grid.sampleSize(), grouping.grid.sampleSize(), [&](Index index) {
        const GroupedSample sample(grouping, index);
        for (int group = 0; group < grouping.groups; ++group) {
            const auto in = sample.band(x, group);
            float* moment = at(moments) + 2 * (index * grouping.groups + group);
            const float mean = moment[0] = meanOf(in);
            const float inverseDeviation = moment[1] = 1 / std::sqrt(meanOf((in - mean).square()) + grouping.epsilon);
            sample.band(y, group) =
                (((in - mean) * inverseDeviation).colwise() * sample.part(at(scale), group)).colwise() +
                sample.part(at(shift), group);
        }
    });
}

void CpuBackend::groupNormGradient(Grouping grouping, View scale, View moments, View x, View dy, View dx, View dScale,
                                   View dShift)
{
    const Index channels = grouping.grid.channels;
    const Index sampleSize = grouping.grid.sampleSize();
    const Pieces pieces(x.size / sampleSize, sampleSize);
    const std::span<float> sums = scratch<Grouping, float>(pieces.count() * 2 * channels);
    std::ranges::fill(sums, 0);
    const auto passBack = [&](Index index, float* ownSums) {
        const GroupedSample sample(grouping, index);
        for (int group = 0; group < grouping.groups; ++group) {
            const float* moment = at(moments) + 2 * (index * grouping.groups + group);
            const auto in = sample.band(x, group);
            const auto from = sample.band(dy, group);
            const Floats factors = sample.part(at(scale), group);
            const auto standardised = (in - moment[0]) * moment[1];
            const auto scaled = from.colwise() * factors;
            sample.part(ownSums, group) += (from * standardised).rowwise().sum();
            sample.part(ownSums + channels, group) += from.rowwise().sum();
            const float viaMean = meanOf(scaled);
            const float viaVariance = meanOf(scaled * standardised);
            sample.band(dx, group) = moment[1] * (scaled - viaMean - standardised * viaVariance);
        }
    };
    pieces.forEach([&](Index piece, Index begin, Index end) {
        for (Index index = begin; index < end; ++index)
            passBack(index, &sums[piece * 2 * channels]);
    });
    for (Index start = 0; dScale && start < std::ssize(sums); start += 2 * channels) {
        Floats(at(dScale), channels) += Floats(&sums[start], channels);
        Floats(at(dShift), channels) += Floats(&sums[start + channels], channels);
    }
}

} // namespace strata::cpu
