#pragma once

#include "data/transforms/LoadedSample.h"

#include <optional>
#include <string_view>

namespace strata::data {

enum class Fit { Stretch, Crop, Letterbox, Pad, Mirror, Patches };

Fit fitNamed(std::string_view name);

constexpr bool isForLines(Fit fit)
{
    return fit == Fit::Pad || fit == Fit::Mirror;
}

/// How a sample's axes are to be read for this input: a missing channel axis is added, and values are flattened or
/// folded where only that differs. None if it cannot fit, as it has other axes, or channels that do not convert.
std::optional<Extent> extentFor(const Sample& sample, const Shape& input);

/// Where a sample of these sizes comes to lie in a letterbox.
Box letterboxOf(const std::array<int, 3>& sizes, const std::array<int, 3>& target);
/// The sizes of a whole sample, at the scale at which its centre is cropped.
std::array<int, 3> uncroppedSizes(const std::array<int, 3>& sizes, const std::array<int, 3>& target);

/// Brings a sample to `target`, converting between grey and colour. A line is only scaled to the height and squeezed to
/// the width, and keeps its own width. `black` fills the bars of a letterbox.
LoadedSample fitted(LoadedSample sample, const Extent& target, Fit fit, float black);

} // namespace strata::data
