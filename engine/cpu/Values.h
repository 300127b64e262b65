#pragma once

#include "cpu/Bf16.h"
#include "cpu/HostBuffer.h"

namespace strata::cpu {

/// An array in fp32 or in bf16, which is read and written as floats. It is null for an empty view.
class Values {
public:
    Values(float* floats = nullptr) : m_address(floats) {}
    Values(View view) : m_address(addressOf(view)), m_isBf16(view.isBf16) {}

    explicit operator bool() const { return m_address != nullptr; }
    bool isBf16() const { return m_isBf16; }
    /// Where the values are in bf16, each float here is a pair of them.
    float* address() const { return m_address; }

    Values from(Index first) const
    {
        Values rest = *this;
        rest.m_address = m_isBf16 ? reinterpret_cast<float*>(halves() + first) : m_address + first;
        return rest;
    }

    template <typename Lanes = Whole>
    [[gnu::always_inline]] Vector load(Index at, Lanes lanes = {}) const
    {
        return m_isBf16 ? widened(cpu::load(halves() + at, lanes)) : cpu::load(m_address + at, lanes);
    }

    template <typename Lanes = Whole>
    [[gnu::always_inline]] void store(Vector vector, Index at, Lanes lanes = {}) const
    {
        if (m_isBf16)
            cpu::store(rounded(vector), halves() + at, lanes);
        else
            cpu::store(vector, m_address + at, lanes);
    }

    /// The same array, of which the compiler knows the type. See withFlag().
    [[gnu::always_inline]] Values knownAs(bool isBf16) const
    {
        Values same = *this;
        same.m_isBf16 = isBf16;
        return same;
    }

private:
    Bf16* halves() const { return reinterpret_cast<Bf16*>(m_address); }

    float* m_address;
    bool m_isBf16 = false;
};

inline void copyValues(Values from, Index count, Values to)
{
    forEachVector(count, [=](Index i, auto lanes) { to.store(from.load(i, lanes), i, lanes); });
}

} // namespace strata::cpu
