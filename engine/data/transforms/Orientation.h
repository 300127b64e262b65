#pragma once

#include "data/formats/Sample.h"
#include "data/transforms/Grid.h"

#include <string_view>

namespace strata::data {

/// Turns and mirrors a volume, and its mask and geometry with it, so that i, j and k point as the three letters say.
/// A sample that does not know its orientation stays as it is.
Sample reoriented(Sample sample, std::string_view orientation);

/// The stored axis that one of a reoriented volume is.
struct StoredAxis {
    Axis axis;
    bool isMirrored = false;
};

/// For D, H and W. Nothing moves if either orientation is empty.
std::array<StoredAxis, 3> storedAxes(std::string_view stored, std::string_view orientation);

} // namespace strata::data
