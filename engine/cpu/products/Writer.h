#pragma once

#include "cpu/products/Reader.h"

namespace strata::cpu {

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

private:
    void writePart(Rows sums, Range cells, Range channels, Values to, Index width, Index firstChannel) const;
    void putRows(Rows sums, Index rows, Range channels, Values addend, Values to, Index step) const;

    Values m_values;
    Index m_channels;
    Values m_beside;
    Index m_channelsBeside;
    /// The bias and the norm as one factor and one shift for each channel, or null.
    const float* m_factors = nullptr;
    const float* m_shifts = nullptr;
    Values m_addend;
    /// A ReLU and a ReLU6 are only these limits, and any other activation takes a pass through the cache.
    float m_floor = -INFINITY;
    float m_ceiling = INFINITY;
    std::optional<Activation> m_activation;
};

} // namespace strata::cpu
