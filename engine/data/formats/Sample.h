#pragma once

#include "core/Shape.h"

#include <vector>

namespace strata::data {

/// One sample with its values as they are stored.
struct Sample {
    Shape shape;
    std::vector<float> values;
    /// What unit scaling divides by: 255 or 65,535 for unsigned pixels, and otherwise 1.
    float white = 1;
    /// A picture or a volume says so. An array does not tell whether its last axis is channels.
    bool endsInChannels = false;
};

} // namespace strata::data
