#pragma once

#include <string>

namespace strata {

/// Work that a fusion has moved counts under the layer that took it on. A container has only its merge.
struct LayerTime {
    std::string path;
    double forwardSeconds = 0;
    double backwardSeconds = 0;
};

} // namespace strata
