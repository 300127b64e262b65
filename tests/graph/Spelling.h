#pragma once

#include "experiment/Experiment.h"

#include <algorithm>

namespace strata::test {

/// Reads layers that are written with single quotes, and without the brackets of their list.
inline Model spelledModel(std::string layers, Shape input = {8, 8, 4})
{
    std::ranges::replace(layers, '\'', '"');
    return {.input = std::move(input), .layers = parseLayers('[' + layers + ']')};
}

} // namespace strata::test
