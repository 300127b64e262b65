#pragma once

#include "data/transforms/Grid.h"

#include <functional>

/// Prediction by overlapping windows.
namespace strata::data {

struct Tiling {
    /// What the windows cover. They overlap by about half, and one that is larger has the grid in its middle.
    std::array<int, 3> grid{};
    std::array<int, 3> window{};
    int channels = 1;
    /// The part of the grid that is wanted, and the sizes to which it is interpolated.
    Box content;
    std::array<int, 3> sizes{};

    int batchSize = 1;
    /// The most sums that are kept at once. With fewer than a layer of windows needs, some windows are scored twice.
    std::int64_t mostValues = 96 << 20;
};

/// Gives the values of each window, one after the other.
using ScoreWindows = std::function<std::span<const float>(std::span<const Box> windows)>;
using TakeRow = std::function<void(int z, int y, std::span<const float> values)>;

/// Averages the windows' values, each counting most in its middle, and hands over each row of the result once.
void blendWindows(const Tiling& tiling, const ScoreWindows& score, const TakeRow& take);

} // namespace strata::data
