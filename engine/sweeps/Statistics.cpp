#include "sweeps/Statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace strata {

Spread spreadOf(std::span<const double> values)
{
    const int count = static_cast<int>(values.size());
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
    double squares = 0;
    for (const double value : values)
        squares += (value - mean) * (value - mean);
    return {.count = count, .mean = mean, .deviation = count > 1 ? std::sqrt(squares / (count - 1)) : 0};
}

std::vector<bool> paretoFront(std::span<const Tradeoff> options)
{
    std::vector<bool> front;
    for (const Tradeoff& option : options) {
        front.push_back(std::ranges::none_of(options, [&](const Tradeoff& other) {
            return other.cost <= option.cost && other.error <= option.error &&
                   (other.cost < option.cost || other.error < option.error);
        }));
    }
    return front;
}

} // namespace strata
