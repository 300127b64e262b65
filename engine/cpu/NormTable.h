#pragma once

#include "compute/Operations.h"
#include "cpu/HostBuffer.h"
#include "cpu/Vectors.h"

#include <limits>

namespace strata::cpu {

/// A batch norm and its ReLU for one vector of channels.
struct NormVector {
    Vector mean, factor, shift;
    /// Below this, an output is cut off. With no ReLU nothing is, and one loop serves both cases.
    float floor;

    Vector operator()(Vector x) const { return atLeast((x - mean) * factor + shift, floor); }
    /// What of a gradient gets back through the ReLU.
    Vector passed(Vector x, Vector dy) const { return (x - mean) * factor + shift <= floor ? 0 : dy; }
};

/// The table of Backend::tabulateNormalisation(). It is null for an empty view.
struct NormTable {
    NormTable() = default;
    explicit NormTable(View table, Rectify rectify = Rectify::No)
        : values(at(table)),
          channels(table.size / NormalisationRows),
          floor(rectify == Rectify::Yes ? 0 : -std::numeric_limits<float>::infinity())
    {
    }

    explicit operator bool() const { return values != nullptr; }
    float* row(NormalisationRow which) const { return values + which * channels; }

    template <typename Lanes>
    [[gnu::always_inline]] NormVector of(Index channel, Lanes lanes) const
    {
        return {load(row(Mean) + channel, lanes), load(row(Factor) + channel, lanes), load(row(Shift) + channel, lanes),
                floor};
    }

    float* values = nullptr;
    Index channels = 0;
    float floor = 0;
};

} // namespace strata::cpu
