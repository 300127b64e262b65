#include "cpu/products/Reader.h"

#include "cpu/products/Lookahead.h"

namespace strata::cpu {
namespace {

template <Packing How, typename Lanes>
[[gnu::always_inline]] inline void pack(Vector vector, float* row, Index channel, Lanes lanes)
{
    if constexpr (How == Packing::Fp32)
        store(vector, row + channel, lanes);
    else if constexpr (How == Packing::FirstOfPair)
        store(firstOfPairs(vector), row + channel, lanes);
    else if constexpr (How == Packing::SecondOfPair)
        store(withSecond(load(row + channel, lanes), vector), row + channel, lanes);
    else if constexpr (std::is_same_v<Lanes, Whole>)
        store(rounded(vector), reinterpret_cast<Bf16*>(row) + channel);
    else // An odd channel at the end is paired with 0.
        store(rounded(vector), reinterpret_cast<Bf16*>(row) + channel, lanes + lanes % 2);
}

/// `norm` begins at the first channel that is copied.
template <Packing How>
void copyRows(Values from, Index fromStep, Index rows, Index channels, NormTable norm, Rows to)
{
    withFlag(from.isBf16(), [=](auto isBf16) {
        withFlag(static_cast<bool>(norm), [=](auto normalises) {
            const Values source = from.knownAs(isBf16);
            for (Index row = 0; row < rows; ++row) {
                forEachVector(channels, [=](Index channel, auto lanes) {
                    const Vector value = source.load(row * fromStep + channel, lanes);
                    pack<How>(normalises ? norm.of(channel, lanes)(value) : value, to[row], channel, lanes);
                });
            }
        });
    });
}

Index wordOf(Index channel, Packing packing)
{
    return packing == Packing::Neighbours ? channel / 2 : channel;
}

void copyPart(Values values, Index width, NormTable norm, Range cells, Range channels, Packing packing, Rows to)
{
    const Values from = values.from(cells.first * width + channels.first);
    const Index step = cells.step * width;
    Index rows = cells.count;
    Index length = channels.count;
    if (norm)
        norm.values += channels.first;
    else if (step == length && to.step * (packing == Packing::Neighbours ? 2 : 1) == length)
        length *= std::exchange(rows, 1); // One long row fills its vectors, however few the channels are.
    switch (packing) {
    case Packing::Fp32: copyRows<Packing::Fp32>(from, step, rows, length, norm, to); break;
    case Packing::Neighbours: copyRows<Packing::Neighbours>(from, step, rows, length, norm, to); break;
    case Packing::FirstOfPair: copyRows<Packing::FirstOfPair>(from, step, rows, length, norm, to); break;
    case Packing::SecondOfPair: copyRows<Packing::SecondOfPair>(from, step, rows, length, norm, to); break;
    }
}

} // namespace

Reader::Reader(const FusedInput& reading, Index channels)
    : m_values(reading.values),
      m_channels(reading.ownChannels(channels)),
      m_norm(reading.table, reading.rectify),
      m_beside(reading.beside),
      m_channelsBeside(channels - m_channels)
{
}

void Reader::copy(Range cells, Range channels, Packing packing, Rows to) const
{
    const Index own = std::clamp<Index>(m_channels - channels.first, 0, channels.count);
    if (own > 0)
        copyPart(m_values, m_channels, m_norm, cells, {channels.first, own}, packing, to);
    if (own < channels.count)
        copyPart(m_beside, m_channelsBeside, {}, cells, {channels.first + own - m_channels, channels.count - own},
                 packing, to.from(0, wordOf(own, packing)));
}

void Reader::copyAsDepth(Range cells, Range channels, Factors factors, Rows to) const
{
    if (factors == Factors::Fp32) {
        copy(cells, channels, Packing::Fp32, to);
        return;
    }
    copy({cells.first, wordsFor(cells.count, factors), 2}, channels, Packing::FirstOfPair, to);
    copy({cells.first + 1, cells.count / 2, 2}, channels, Packing::SecondOfPair, to);
}

Rows Reader::inPlace(Index firstCell, Index firstChannel, Factors factors) const
{
    const bool inPairs = factors == Factors::Bf16Pairs;
    if (m_norm || m_beside || m_values.isBf16() != inPairs || (inPairs && m_channels % 2 != 0))
        return {};
    return {m_values.from(firstCell * m_channels + firstChannel).address(), wordsFor(m_channels, factors)};
}

void Reader::expect(Range cells, Range channels) const
{
    const auto expectPart = [&](Values values, Index width, Index first, Index count) {
        // Short gaps are fetched too.
        const Index rowsInRun = cells.step * width <= 2 * count ? cells.count : 1;
        for (Index row = 0; count > 0 && row < cells.count; row += rowsInRun) {
            const Values from = values.from((cells.first + row * cells.step) * width + first);
            Lookahead::own().add(from.address(), from.from((rowsInRun - 1) * cells.step * width + count).address());
        }
    };
    const Index own = std::clamp<Index>(m_channels - channels.first, 0, channels.count);
    expectPart(m_values, m_channels, channels.first, own);
    expectPart(m_beside, m_channelsBeside, channels.first + own - m_channels, channels.count - own);
}

void Reader::addSums(Range cells, Range channels, float* sums) const
{
    const Values from = m_values.from(cells.first * m_channels + channels.first);
    forEachVector(channels.count, [&, step = cells.step * m_channels](Index channel, auto lanes) {
        Vector sum{};
        for (Index cell = 0; cell < cells.count; ++cell)
            sum += from.load(cell * step + channel, lanes);
        store(load(sums + channel, lanes) + sum, sums + channel, lanes);
    });
}

} // namespace strata::cpu
