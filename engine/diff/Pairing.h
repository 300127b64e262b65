#pragma once

#include "diff/Alignment.h"
#include "diff/Outline.h"

namespace strata {

/// Two models, and which of their steps are the same layer.
struct Pairing {
    Outline a;
    Outline b;
    Alignment alignment;
};

/// Goes by what layers are and where they stand more than by their names.
Pairing pairLayers(Outline a, Outline b);

/// "conv" or "conv_2" for a convolution: a name that says nothing, and shifts when a file gains an unnamed layer.
bool hasDefaultName(const Outline::Step& step);

} // namespace strata
