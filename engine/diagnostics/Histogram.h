#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace strata {

/// How some values are spread. With no finite value, it has no counts.
struct Histogram {
    float least = 0;
    float greatest = 0;
    float mean = 0;
    float deviation = 0;
    /// Bins of equal width from low() to high(). The outer two also hold whatever lies beyond.
    std::vector<std::uint16_t> counts;

    /// The extremes, or four deviations from the mean where that is nearer, so that outliers do not take the bins.
    double low() const;
    double high() const;
    /// Where a bin starts. Bin counts.size() starts at high().
    double edge(int bin) const;
    int total() const;

    bool operator==(const Histogram&) const = default;
};

/// 32 bins, or one if the values are all equal. Of more than 4,096 values it takes that many, spread over them all.
/// It leaves out those that are not finite.
Histogram histogramOf(std::span<const float> values);

} // namespace strata
