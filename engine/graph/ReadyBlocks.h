#pragma once

#include "graph/Model.h"

#include <string>
#include <vector>

namespace strata {

/// A well-known arrangement of layers. Once inserted it is an ordinary container.
struct ReadyBlock {
    std::string key;
    std::string title;
    std::string help;
    /// Fitted to the shape that it will be given, which may be unknown (empty). On plain features it has dense layers
    /// in place of convolutions.
    Layer (*make)(const Shape& input) = nullptr;
};

const std::vector<ReadyBlock>& readyBlocks();

/// The branch to add to layers that turn `input` into `output`: none where the shapes agree, or else a projection.
/// Also none where a shape is unknown or no projection reaches it.
Layers shortcut(const Shape& input, const Shape& output);

} // namespace strata
