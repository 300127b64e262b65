#pragma once

#include "cpu/products/Sweep.h"

namespace strata::cpu::depthwise {

/// Gives the filters as [tap, channel], with whole vectors of channels.
Rows packedFilters(const Geometry& is, float* weight, PackedWeights& store, int slot = 0);

/// Sums one phase's taps over the windows of these positions, for that many channels.
void sumWindows(const Sweep& sweep, Index phase, const Box& positions, Staged source, Rows filters, Index channels,
                Rows sums, Clamp clamp = {});

} // namespace strata::cpu::depthwise
