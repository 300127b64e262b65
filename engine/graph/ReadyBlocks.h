#pragma once

#include "graph/Plan.h"

#include <string>
#include <vector>

namespace strata {

/// The place in a model at which layers are about to be inserted.
struct InsertionSite {
    const Model& model;
    const Plan& plan;
    LayerAddress position;
};

/// A well-known arrangement of layers. Once inserted they are ordinary layers.
struct ReadyBlock {
    std::string key;
    std::string title;
    std::string help;
    /// Gives one container, after any layers that it needs there. They are fitted to the shape that they will be given,
    /// which may be unknown. On plain features, dense layers take the place of convolutions.
    Layers (*make)(const InsertionSite& site) = nullptr;
};

const std::vector<ReadyBlock>& readyBlocks();

/// The branch to add to layers that turn `input` into `output`: none where the shapes agree, or else a projection.
/// Also none where a shape is unknown or no projection reaches it.
Layers shortcut(const Shape& input, const Shape& output);

} // namespace strata
