#pragma once

#include "core/Random.h"
#include "data/transforms/LoadedSample.h"
#include "settings/Settings.h"

namespace strata::data {

struct AugmentContext {
    /// The sizes that a resized crop ends in.
    std::array<int, 3> sizes;
    /// A text line is filled with its own paper, and is never cropped to its corners.
    bool isLine = false;
};

/// Applies one step of augmentationCatalogue(). A geometric step draws once and moves the whole sample. A photometric
/// one changes only the input, whose `white` is the top of its 0..1 scale.
void augment(LoadedSample& sample, const Settings& step, const AugmentContext& context, Random& random);

} // namespace strata::data
