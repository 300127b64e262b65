#pragma once

#include <cstdint>
#include <vector>

/// Stratified splits that keep groups together. They depend neither on the order of the rows nor on the run's seed,
/// and one more row moves few others.
namespace strata::data {

/// A row, as dealing sees it.
struct Card {
    /// A hash that the rows which must stay together share. Units are taken in its order.
    std::uint64_t unit = 0;
    /// Classes are numbered from 0.
    std::uint32_t label = 0;
    /// An earlier run has trained on its unit.
    bool isTrained = false;
};

/// For each card, its fold or its side of a split.
using Bins = std::vector<std::uint16_t>;

/// Bin 1 gets close to `share` of every class, from the cards that are not trained. No class loses all of its cards.
Bins holdOut(const std::vector<Card>& cards, double share);
/// Each fold gets close to an equal part of every class, trained or not.
Bins drawFolds(const std::vector<Card>& cards, int count);

} // namespace strata::data
