#include "cpu/Arrays.h"
#include "cpu/CpuBackend.h"

#include <cmath>

namespace strata::cpu {
namespace {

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
