#pragma once

#include <span>
#include <vector>

namespace strata {

struct Spread {
    int count = 0;
    double mean = 0;
    /// The sample standard deviation, which divides by count − 1. It is 0 for a single value.
    double deviation = 0;
};

/// Needs a value.
Spread spreadOf(std::span<const double> values);

/// Lower is better for both.
struct Tradeoff {
    double cost = 0;
    double error = 0;
};

/// For each, whether no other is better in one respect and as good in the other.
std::vector<bool> paretoFront(std::span<const Tradeoff> options);

} // namespace strata
