#pragma once

#include "compute/Operations.h"
#include "layers/PlannedLayer.h"

namespace strata::layers {

inline bool isAttention(const PlannedLayer& layer)
{
    return layer.settings.type() == "attention";
}

/// What an attention layer asks of a Backend, between its two projections.
SelfAttention selfAttentionOf(const PlannedLayer& layer);

} // namespace strata::layers
