#pragma once

#include <utility> // It brings <compare>, which the moc of Qt 6.4 cannot read on its own.

namespace strata {

/// The samples of a batch that one replica takes, which may be none.
struct Share {
    int first = 0;
    int samples = 0;
    /// The whole batch has this many.
    int total = 0;

    static Share whole(int samples) { return {.samples = samples, .total = samples}; }
    /// What a mean over these samples counts for in the mean over all.
    float weight() const { return static_cast<float>(samples) / static_cast<float>(total); }

    auto operator<=>(const Share&) const = default;
};

} // namespace strata
