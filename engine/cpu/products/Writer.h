#pragma once

#include "cpu/products/Reader.h"

namespace strata::cpu {

/// A factor and a shift for each channel, which may both be null, and then two limits.
struct Clamp {
    const float* factors = nullptr;
    const float* shifts = nullptr;
    float floor = -INFINITY;
    float ceiling = INFINITY;

    /// The factors and shifts have whole vectors.
    [[gnu::always_inline]] Vector operator()(Vector sum, Index channel) const
    {
        return atMost(atLeast(factors ? sum * load(factors + channel) + load(shifts + channel) : sum, floor), ceiling);
    }
};

/// Takes parts of a result, [cells, channels], out of the cache, and does on the way what its FusedOutput asks for.
class Writer {
public:
    /// It lasts until the calling thread makes the next with the same `slot`, of which there are three.
    Writer(const FusedOutput& writing, Index channels, int slot = 0);

    /// Spoils `sums`.
    void write(Rows sums, Range cells, Range channels) const;
    /// Gives what write() will add, if anything.
    std::optional<Reader> addend() const
    {
        return m_addend ? std::optional(Reader(m_addend, m_channels)) : std::nullopt;
    }
    /// Does all but add, for a result that stays in the cache. `to` may be `sums`.
    void finish(Rows sums, Index cells, Range channels, Rows to) const;
    /// Gives all that finish() does if that is a Clamp, for a kernel that still has its sums in registers.
    std::optional<Clamp> asClamp() const { return m_activation ? std::nullopt : std::optional(m_clamp); }

private:
    void writePart(Rows sums, Range cells, Range channels, Values to, Index width, Index firstChannel) const;
    void putRows(Rows sums, Index rows, Range channels, Values addend, Index addendStep, Values to, Index step) const;

    Values m_values;
    Index m_channels;
    Values m_beside;
    Index m_channelsBeside;
    Values m_addend;
    /// It holds the bias, the norm, and a ReLU or ReLU6. Any other activation takes a pass through the cache.
    Clamp m_clamp;
    std::optional<Activation> m_activation;
};

} // namespace strata::cpu
