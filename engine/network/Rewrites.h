#pragma once

#include "network/Tape.h"

#include <span>

namespace strata {

/// A faster way to compute one layer or a few in a row, which changes their results only by rounding.
struct Rewrite {
    using Layers = std::span<const PlannedLayer>;

    std::string_view name;
    /// How many layers at the start of these it takes the place of. 0 if it does not fit.
    std::size_t (*match)(const Recipe& recipe, Layers layers) = nullptr;
    /// Gets just those layers.
    Variable (*record)(Tape& tape, Layers layers, const Variable& x) = nullptr;
};

/// In order of preference. remake-norm and add-into-norm belong to the backward pass: see layers/Normalisation.cpp.
std::span<const Rewrite> allRewrites();

} // namespace strata
