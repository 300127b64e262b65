#include "diagnostics/Histogram.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace strata {
namespace {

constexpr int bins = 32;
constexpr std::size_t mostBinnedValues = 4096;
constexpr double deviationsShown = 4;

/// One value from each of many equal stretches. Its place in the stretch moves by the golden ratio, because a fixed
/// stride could keep meeting the same cell of a kernel.
std::vector<float> finiteSampleOf(std::span<const float> values)
{
    const std::size_t count = std::min(values.size(), mostBinnedValues);
    std::vector<float> sample;
    sample.reserve(count);
    double place = 0;
    for (std::size_t index = 0; index < count; ++index) {
        const std::size_t first = index * values.size() / count;
        const std::size_t length = (index + 1) * values.size() / count - first;
        const float value = values[first + static_cast<std::size_t>(place * static_cast<double>(length))];
        if (std::isfinite(value))
            sample.push_back(value);
        place += std::numbers::phi - 1;
        place -= place >= 1 ? 1 : 0;
    }
    return sample;
}

} // namespace

double Histogram::low() const
{
    return std::max<double>(least, mean - deviationsShown * deviation);
}

double Histogram::high() const
{
    return std::min<double>(greatest, mean + deviationsShown * deviation);
}

double Histogram::edge(int bin) const
{
    return std::lerp(low(), high(), counts.empty() ? 0 : bin / static_cast<double>(counts.size()));
}

int Histogram::total() const
{
    return std::accumulate(counts.begin(), counts.end(), 0);
}

Histogram histogramOf(std::span<const float> values)
{
    const std::vector<float> sample = finiteSampleOf(values);
    if (sample.empty())
        return {};
    const auto count = static_cast<double>(sample.size());
    const double mean = std::accumulate(sample.begin(), sample.end(), 0.0) / count;
    double squares = 0;
    for (const float value : sample)
        squares += (value - mean) * (value - mean);
    const auto [least, greatest] = std::ranges::minmax(sample);
    Histogram histogram{.least = least,
                        .greatest = greatest,
                        .mean = static_cast<float>(mean),
                        .deviation = static_cast<float>(std::sqrt(squares / count))};

    const double low = histogram.low();
    const double width = histogram.high() - low;
    if (width <= 0) {
        histogram.counts = {static_cast<std::uint16_t>(sample.size())};
        return histogram;
    }
    histogram.counts.resize(bins);
    const double binsPerUnit = bins / width;
    for (const float value : sample)
        ++histogram.counts[static_cast<int>(std::clamp((value - low) * binsPerUnit, 0.0, bins - 1.0))];
    return histogram;
}

} // namespace strata
