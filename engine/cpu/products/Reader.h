#pragma once

#include "compute/Operands.h"
#include "cpu/NormTable.h"
#include "cpu/Values.h"
#include "cpu/products/SmallProduct.h"
#include "cpu/products/Transpose.h"

namespace strata::cpu {

/// Some of a matrix's rows or columns.
struct Range {
    Index first = 0;
    Index count = 0;
    Index step = 1;

    /// The part of that length, or the shorter last one, which begins `skipped` in.
    Range part(Index skipped, Index length) const
    {
        return {first + skipped * step, std::min(length, count - skipped), step};
    }
};

/// How values are put into words.
enum class Packing {
    Fp32,
    /// Each two channels become a pair.
    Neighbours,
    /// Each value begins a pair, or completes the one that is there.
    FirstOfPair,
    SecondOfPair
};

constexpr Packing alongChannels(Factors factors)
{
    return factors == Factors::Fp32 ? Packing::Fp32 : Packing::Neighbours;
}

/// Brings parts of a FusedInput, [cells, channels], into the cache. Whatever is fused into the reading happens on the
/// way.
class Reader {
public:
    Reader(Values values, Index channels) : m_values(values), m_channels(channels) {}
    Reader(const FusedInput& reading, Index channels);

    void copy(Range cells, Range channels, Packing packing, Rows to) const;
    /// Copies the cells as the depth of a product, which in bf16 makes one row of each two.
    void copyAsDepth(Range cells, Range channels, Factors factors, Rows to) const;
    /// Gives the rows where they lie if those are words of that type already, and else null.
    Rows inPlace(Index firstCell, Index firstChannel, Factors factors) const;
    /// Adds them to the calling thread's Lookahead.
    void expect(Range cells, Range channels) const;
    /// Adds each channel's sum. The reading must be a plain one.
    void addSums(Range cells, Range channels, float* sums) const;

private:
    Values m_values;
    /// Those in m_values. The others are beside them.
    Index m_channels;
    NormTable m_norm;
    Values m_beside;
    Index m_channelsBeside = 0;
};

} // namespace strata::cpu
