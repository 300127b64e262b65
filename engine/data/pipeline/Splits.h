#pragma once

#include <cstdint>
#include <vector>

namespace strata::data {

/// Deals rows into bins, such as folds, so that each bin gets close to its share of every class, and the rows of a
/// group stay together. Classes and groups are numbered from 0, with one of each for each row. Without groups, each row
/// is its own. The result is each row's bin. It does not depend on the run's seed, so that seeds can be compared.
std::vector<std::uint16_t> deal(const std::vector<std::uint32_t>& classes, const std::vector<std::uint32_t>& groups,
                                const std::vector<double>& shares);

/// The order of one epoch: as many draws as there are rows, the same number from each class. A class is gone through
/// whole before any of its rows comes again.
std::vector<std::uint32_t> balancedOrder(std::vector<std::vector<std::uint32_t>> rowsByClass, std::uint64_t seed,
                                         std::int64_t epoch);

} // namespace strata::data
